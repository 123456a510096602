//! One step of a recurrent layer, from the projected input, the projected state and the state.

use super::{Op, Sums};
use crate::matrix::{Matrix, sigmoid, tanh, vectorized};

/// Cuts a row into `N` parts of `size`.
#[inline(always)]
fn parts<const N: usize>(row: &[f32], size: usize) -> [&[f32]; N] {
    let mut parts = [&row[..size]; N];
    for (index, part) in parts.iter_mut().enumerate() {
        *part = &row[index * size..][..size];
    }
    parts
}

#[inline(always)]
fn parts_mut<const N: usize>(row: &mut [f32], size: usize) -> [&mut [f32]; N] {
    let mut chunks = row.chunks_exact_mut(size);
    std::array::from_fn(|_| &mut chunks.next().expect("N parts")[..size])
}

/// The projections hold the reset gate, the update gate and the candidate, side by side.
#[derive(Debug)]
pub(crate) struct GruCell;

vectorized! {
    fn gru_row(input: &[f32], recurrent: &[f32], state: &[f32], gates: &mut [f32], next: &mut [f32]) {
        let size = state.len();
        for ((gate, input), recurrent) in gates[..2 * size].iter_mut().zip(input).zip(recurrent) {
            *gate = sigmoid(input + recurrent);
        }
        let [reset, update, candidate] = parts_mut(gates, size);
        let (input, recurrent, next) = (&input[2 * size..][..size], &recurrent[2 * size..][..size], &mut next[..size]);
        for i in 0..size {
            candidate[i] = tanh(input[i] + reset[i] * recurrent[i]);
            next[i] = candidate[i] + update[i] * (state[i] - candidate[i]);
        }
    }
}

vectorized! {
    fn gru_row_backward(known: [&[f32]; 4], of_input: &mut [f32], of_recurrent: &mut [f32], of_state: &mut [f32]) {
        let [recurrent, state, gates, gradient] = known;
        let size = state.len();
        let [reset, update, candidate] = parts(gates, size);
        let (recurrent, gradient, of_state) = (&recurrent[2 * size..][..size], &gradient[..size], &mut of_state[..size]);
        let [of_reset, of_update, of_candidate] = parts_mut(of_input, size);
        for i in 0..size {
            of_candidate[i] = gradient[i] * (1.0 - update[i]) * (1.0 - candidate[i] * candidate[i]);
            of_update[i] = gradient[i] * (state[i] - candidate[i]) * update[i] * (1.0 - update[i]);
            of_reset[i] = of_candidate[i] * recurrent[i] * reset[i] * (1.0 - reset[i]);
            of_state[i] = gradient[i] * update[i];
        }
        of_recurrent.copy_from_slice(of_input);
        of_recurrent[2 * size..].iter_mut().zip(reset).for_each(|(gradient, reset)| *gradient *= reset);
    }
}

impl Op<3> for GruCell {
    fn forward(&self, [input, recurrent, state]: [&Matrix; 3]) -> (Matrix, Matrix) {
        let [next, gates] = Matrix::by_rows([state, input], |row, [next, gates]| {
            gru_row(input.row(row), recurrent.row(row), state.row(row), gates, next);
        });
        (next, gates)
    }

    fn backward(
        &self,
        inputs: [&Matrix; 3],
        gates: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<3>,
    ) -> [Matrix; 3] {
        Matrix::by_rows(inputs, |row, [of_input, of_recurrent, of_state]| {
            let known = [inputs[1], inputs[2], gates, gradient].map(|matrix| matrix.row(row));
            gru_row_backward(known, of_input, of_recurrent, of_state);
        })
    }
}

/// The projections hold the input, forget and output gates and the candidate. The state holds the
/// output and the memory.
#[derive(Debug)]
pub(crate) struct LstmCell;

vectorized! {
    fn lstm_row(input: &[f32], recurrent: &[f32], state: &[f32], gates: &mut [f32], next: &mut [f32]) {
        let size = state.len() / 2;
        for (i, ((gate, input), recurrent)) in gates.iter_mut().zip(input).zip(recurrent).enumerate() {
            *gate = if i < 3 * size { sigmoid(input + recurrent) } else { tanh(input + recurrent) };
        }
        let [admit, keep, show, candidate] = parts(gates, size);
        let ([_, old], [output, memory]) = (parts(state, size), parts_mut(next, size));
        for i in 0..size {
            memory[i] = keep[i] * old[i] + admit[i] * candidate[i];
            output[i] = show[i] * tanh(memory[i]);
        }
    }
}

vectorized! {
    fn lstm_row_backward(known: [&[f32]; 3], of_gates: &mut [f32], of_state: &mut [f32]) {
        let [state, gates, gradient] = known;
        let size = state.len() / 2;
        let [admit, keep, show, candidate] = parts(gates, size);
        let ([_, old], [of_output, of_memory]) = (parts(state, size), parts(gradient, size));
        let [of_admit, of_keep, of_show, of_candidate] = parts_mut(of_gates, size);
        let [_, of_old] = parts_mut(of_state, size);
        for i in 0..size {
            let shown = tanh(keep[i] * old[i] + admit[i] * candidate[i]);
            let total = of_memory[i] + of_output[i] * show[i] * (1.0 - shown * shown);
            of_admit[i] = total * candidate[i] * admit[i] * (1.0 - admit[i]);
            of_keep[i] = total * old[i] * keep[i] * (1.0 - keep[i]);
            of_show[i] = of_output[i] * shown * show[i] * (1.0 - show[i]);
            of_candidate[i] = total * admit[i] * (1.0 - candidate[i] * candidate[i]);
            of_old[i] = total * keep[i];
        }
    }
}

impl Op<3> for LstmCell {
    fn forward(&self, [input, recurrent, state]: [&Matrix; 3]) -> (Matrix, Matrix) {
        let [next, gates] = Matrix::by_rows([state, input], |row, [next, gates]| {
            lstm_row(input.row(row), recurrent.row(row), state.row(row), gates, next);
        });
        (next, gates)
    }

    fn backward(
        &self,
        [_, _, state]: [&Matrix; 3],
        gates: &Matrix,
        gradient: &Matrix,
        _: &mut Sums<3>,
    ) -> [Matrix; 3] {
        let [of_gates, of_state] = Matrix::by_rows([gates, state], |row, [of_gates, of_state]| {
            let known = [state, gates, gradient].map(|matrix| matrix.row(row));
            lstm_row_backward(known, of_gates, of_state);
        });
        [of_gates.clone(), of_gates, of_state]
    }
}
