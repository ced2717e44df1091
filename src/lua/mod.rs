//! Runs scripts: the VM, its sandbox, `require`, call sites and the bindings.
