//! Ending on a signal without leaving a temporary file.

/// From now on, Ctrl-C and SIGTERM wait for an output that is just being put in its place.
#[cfg(unix)]
pub fn exit_cleanly() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let exit = |signal| drop(signal_hook::low_level::emulate_default_handler(signal));
    std::thread::spawn(move || {
        signals.forever().for_each(|signal| normwerk::exit_cleanly(|| exit(signal)))
    });
    Ok(())
}

#[cfg(not(unix))]
pub fn exit_cleanly() -> std::io::Result<()> {
    Ok(())
}
