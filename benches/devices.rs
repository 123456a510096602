//! Times a small network on the CPU and on CUDA, and checks that both give the same outputs:
//! `cargo bench --bench devices --features cuda`.

use normwerk::{
    Config, Corpus, Device, Normalized, Normalizer, Options, Progress, System, Trainer,
};
use std::collections::BTreeSet;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CONFIG: &str = "neural.size = 1\nneural.schedule.epochs = 10";
const TRAIN: &str = "data/gsw/zurich.tsv";
const TEST: &str = "data/gsw/east.tsv";
/// Rounding may move a probability this far, and may turn a near tie.
const ROUNDING: f32 = 0.01;
const AGREEMENT: f64 = 0.995;

fn nmt() -> Options {
    let mut options = Options::default();
    options.system = System::Nmt;
    options
}

fn train(device: Device) -> Result<Vec<u8>> {
    let (start, batches) = (Instant::now(), Arc::new(Mutex::new(None)));
    let seen = batches.clone();
    let trainer =
        Trainer::new(Config::from_toml(CONFIG)?).device(device).on_progress(move |news| {
            if let Progress::Network { .. } = news {
                let now = Instant::now();
                seen.lock().expect("no panic").get_or_insert((now, now)).1 = now;
            }
        });
    let (model, all) = (trainer.train(&[Corpus::open(TRAIN)?])?, start.elapsed());
    let (first, last) = batches.lock().expect("no panic").ok_or("no network was trained")?;
    let accuracy = 100.0 * model.evaluate(&Corpus::open(TEST)?, &nmt())?.accuracy();
    println!(
        "{device:?}: trained in {all:.1?}, the network in {:.1?}; {accuracy:.1}% right on {TEST}",
        last - first
    );
    Ok(model.to_bytes())
}

fn decode(model: &[u8], device: Device, words: &[&str]) -> Result<Vec<Normalized>> {
    let (model, start) = (Normalizer::from_bytes(model)?.on(device)?, Instant::now());
    let results = model.normalize(words, &nmt())?;
    let speed = words.len() as f64 / start.elapsed().as_secs_f64();
    println!("{device:?}: decoded {speed:.0} distinct words a second");
    Ok(results)
}

fn compare(model: &[u8], on_cpu: &[Normalized], words: &[&str]) -> Result<()> {
    let close = |(a, b): &(&Normalized, Normalized)| {
        let mut units = a.units.iter().zip(&b.units);
        a.normalized == b.normalized
            && units.all(|(a, b)| (a.confidence - b.confidence).abs() <= ROUNDING)
    };
    let same = on_cpu.iter().zip(decode(model, Device::Cuda, words)?).filter(close).count();
    println!("the devices agree on {same} of {} words", words.len());
    if (same as f64) < AGREEMENT * words.len() as f64 {
        Err("the devices disagree".into())
    } else {
        Ok(())
    }
}

fn main() -> Result<()> {
    let text = std::fs::read_to_string(TEST)?.to_lowercase();
    let words: BTreeSet<&str> =
        text.lines().filter_map(|line| Some(line.split_once('\t')?.0)).collect();
    let words = Vec::from_iter(words);

    let model = train(Device::Cpu)?;
    let on_cpu = decode(&model, Device::Cpu, &words)?;
    if let Err(why) = Normalizer::from_bytes(&model)?.on(Device::Cuda) {
        println!("not compared: {why}");
        return Ok(());
    }
    compare(&model, &on_cpu, &words)?;
    let model = train(Device::Cuda)?;
    compare(&model, &decode(&model, Device::Cpu, &words)?, &words)
}
