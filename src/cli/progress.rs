//! A training's progress on standard error: steps as lines, and bars on a terminal.

use super::output::tell;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use normwerk::Progress;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

const STEPS: u64 = 1000;

pub fn reporter() -> impl Fn(Progress) + Send + Sync {
    let (screen, bars) = (MultiProgress::new(), Mutex::new(BTreeMap::<usize, ProgressBar>::new()));
    let style = ProgressStyle::with_template("{prefix} {bar:30} {msg}, {eta} left")
        .expect("a valid template");
    move |progress| {
        let mut bars = bars.lock().unwrap_or_else(PoisonError::into_inner);
        match progress {
            Progress::Step(step) => {
                std::mem::take(&mut *bars).values().for_each(ProgressBar::finish_and_clear);
                tell(step);
            }
            Progress::Note(note) => screen.suspend(|| tell(note)),
            Progress::Network { member, done, loss, accuracy, .. } => {
                let new = || {
                    screen.add(
                        ProgressBar::new(STEPS)
                            .with_style(style.clone())
                            .with_prefix(format!("network {}", member + 1)),
                    )
                };
                let bar = bars.entry(member).or_insert_with(new);
                bar.set_position((done * STEPS as f32) as u64);
                bar.set_message(format!("loss {loss:.3}, dev accuracy {:.1}%", 100.0 * accuracy));
            }
            _ => {}
        }
    }
}
