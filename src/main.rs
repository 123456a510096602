//! The `normwerk` command.

fn main() -> std::process::ExitCode {
    normwerk::cli::main()
}
