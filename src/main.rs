/// A reload makes several hundred thousand small allocations, in Luau, jess and naga.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    jess::cli::main()
}
