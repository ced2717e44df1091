//! What a native module needs: ways to read a script's arguments, and the runtime's origins, errors and limits.

mod arguments;
mod exports;
mod list;
mod prefix;
mod read;
mod seal;
mod spec;

pub(crate) use arguments::{arguments, at_most, nth};
pub(crate) use exports::Exports;
pub(crate) use list::not_a_list;
pub(crate) use prefix::{Prefix, prefix, with_prefix};
pub(crate) use read::{LONGEST_STRING, Read, argument, choice, describe, describe_for_list, mismatch, wrong_value};
pub(crate) use seal::{seal, seal_with, unknown_name};
pub(crate) use spec::Spec;

pub(crate) use super::runtime::{
    call, charge, diagnose, fail, fail_as, not_called_as_method, origin, raise, report, within_time,
};
#[cfg(feature = "cli")]
pub(crate) use super::runtime::{take_faults, take_reports};
