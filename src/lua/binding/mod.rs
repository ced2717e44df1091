//! What a native module needs from the VM: origins, errors, arguments and limits.

mod prefix;
mod read;
mod seal;
mod spec;

pub(crate) use prefix::prefix;
pub(super) use prefix::{Prefix, with_prefix};
pub(crate) use read::{Read, argument, choice, describe};
pub(crate) use seal::{seal, seal_with, unknown_name};
pub(crate) use spec::Spec;

pub(crate) use super::runtime::budget::{charge, within_time};
#[cfg(feature = "cli")]
pub(crate) use super::runtime::errors::diagnose;
pub(crate) use super::runtime::errors::{fail, not_called_as_method, raise, report, take_faults, take_reports};
pub(crate) use super::runtime::sites::{begin_body, call, origin};
