//! Trained networks side by side, with the mean of their log-probabilities.

use super::{Reading, Rnn};
use crate::decode::{Best, Decoder, States, Step};
use crate::device::on_device;
use crate::graph::Inference;
use crate::ops::{Add, Scale};
use crate::train::Noise;
use crate::{BOUNDARY, Device, Symbol};

/// Networks that have read the same sources.
struct Ensemble<G: Inference> {
    graph: G,
    symbols: usize,
    members: Vec<(Reading<G>, [States<G>; 2])>,
}

impl<G: Inference> Ensemble<G> {
    pub fn new(graph: G, nets: &[Rnn], sources: &[Vec<Symbol>]) -> Self {
        let members = nets.iter().map(|net| {
            let (weights, read) = (net.resident.on(&graph, &net.weights), sources.iter());
            let (reading, memory) =
                Reading::new(&net.shape, &weights, read.map(Vec::as_slice), &mut Noise(None));
            (reading, memory.map(|part| States::new(part, sources.len())))
        });
        Self { members: members.collect(), symbols: nets[0].symbols, graph }
    }

    /// `[steps, symbols]`
    fn logs(&mut self, steps: &[Step]) -> G::Tensor {
        let (graph, share) = (&self.graph, Scale(1.0 / self.members.len() as f32));
        let fed = Vec::from_iter(steps.iter().map(|step| (step.source, step.symbol)));
        let all = self.members.iter_mut().map(|(reading, states)| {
            let memory = reading.step(&states.each_ref().map(|it| it.gather(graph, steps)), &fed);
            let logs = reading.predict(&memory, &fed, &mut Noise(None));
            states.iter_mut().zip(memory).for_each(|(all, new)| all.push(new, steps.len()));
            logs
        });
        let sum = all.reduce(|a, b| graph.apply(Add, [&a, &b])).expect("there is a network");
        graph.apply(share, [&sum])
    }

    /// See [`Rnn::score`]. Targets of one source share the steps of their common start.
    pub fn score(mut self, sources: usize, targets: &[(usize, Vec<Symbol>)]) -> Vec<f32> {
        let mut running = Vec::from_iter(0..targets.len());
        running.sort_unstable_by_key(|&at| &targets[at]);
        let mut states = Vec::from_iter(targets.iter().map(|target| target.0));
        let (mut logs, mut cells, mut owners, mut rows) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while !running.is_empty() {
            let (mut steps, time) = (Vec::new(), logs.len());
            for &at in &running {
                let (source, target) = &targets[at];
                let symbol = |time: usize| target.get(time).copied().unwrap_or(BOUNDARY);
                let step = Step {
                    source: *source,
                    state: states[at],
                    symbol: symbol(time.wrapping_sub(1)),
                };
                if steps.last() != Some(&step) {
                    steps.push(step);
                }
                let row = rows + steps.len() - 1;
                states[at] = sources + row;
                cells.push([row, symbol(time) as usize]);
            }
            owners.extend_from_slice(&running);
            logs.push(self.logs(&steps));
            rows += steps.len();
            running.retain(|&at| time < targets[at].1.len());
        }
        let mut totals = vec![0.0; targets.len()];
        let picked = self.graph.pick(&self.graph.stack(&logs), &cells);
        owners.into_iter().zip(picked).for_each(|(at, log)| totals[at] += log);
        totals
    }
}

impl<G: Inference> Decoder for Ensemble<G> {
    fn advance(&mut self, steps: &[Step], count: usize) -> Best {
        let logs = self.logs(steps);
        self.graph.best(&logs, count.min(self.symbols))
    }
}

impl Rnn {
    /// At least one network reads at least one source. All have the same symbols.
    pub fn decoder(nets: &[Self], sources: &[Vec<Symbol>], device: Device) -> Box<dyn Decoder> {
        on_device!(device, |_, graph| Box::new(Ensemble::new(graph, nets, sources)))
    }

    /// The log-probability that such networks give to each of at least one target. A target comes
    /// with the number of its source.
    pub fn score(
        nets: &[Self],
        sources: &[Vec<Symbol>],
        targets: &[(usize, Vec<Symbol>)],
        device: Device,
    ) -> Vec<f32> {
        on_device!(device, |_, graph| Ensemble::new(graph, nets, sources)
            .score(sources.len(), targets))
    }
}
