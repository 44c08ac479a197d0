use std::collections::HashMap;

use candle_core::{DType, Device, IndexOp, Result, Tensor, Var};
use candle_nn::{RNN, VarBuilder};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// The last state by candle's own layers, from the same weights.
fn reference(layer: Recurrent, input: &Tensor, weights: &Tensor) -> Result<Tensor> {
    let Recurrent { inputs, units, steps, .. } = layer;
    let sequence = input.reshape((inputs, steps, ()))?.permute((2, 1, 0))?.contiguous()?;
    let weights = weights.reshape((units, layer.sources(), GATES))?;
    let stacked = |gates: &[usize], first, count| {
        let parts: Result<Vec<_>> = gates.iter().map(|&g| weights.i((.., first..first + count, g))).collect();
        Tensor::cat(&parts?, 0)?.contiguous()
    };
    let (from_input, from_state): (&[usize], &[usize]) = match layer.cell {
        Cell::Lstm => (&[0, 1, 2, 3], &[0, 1, 2, 3]),
        Cell::Gru => (&[0, 1, 2], &[0, 1, 3]),
    };
    let bias = |gates| stacked(gates, inputs + units, 1)?.flatten_all();
    // Candle gives every gate two biases, where only a GRU's candidate needs the second.
    let needed = from_state.iter().flat_map(|gate| vec![f32::from(!from_input.contains(gate)); units]);
    let tensors = HashMap::from([
        ("weight_ih_l0".to_owned(), stacked(from_input, 0, inputs)?),
        ("weight_hh_l0".to_owned(), stacked(from_state, inputs, units)?),
        ("bias_ih_l0".to_owned(), bias(from_input)?),
        ("bias_hh_l0".to_owned(), (bias(from_state)? * Tensor::from_iter(needed, &Device::Cpu)?)?),
    ]);
    let builder = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
    match layer.cell {
        Cell::Lstm => {
            candle_nn::lstm(inputs, units, Default::default(), builder)?.seq(&sequence)?[steps - 1].h.t()
        }
        Cell::Gru => {
            candle_nn::gru(inputs, units, Default::default(), builder)?.seq(&sequence)?[steps - 1].h.t()
        }
    }
}

#[test]
fn states_and_gradients_match_candles_layers() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    for cell in [Cell::Lstm, Cell::Gru] {
        for (inputs, units, steps, width) in [(1, 8, 6, 32), (3, 5, 4, 21), (2, 1, 1, 1)] {
            let layer = Recurrent { cell, inputs, units, steps };
            let weights =
                Var::from_vec(layer.initial(&mut rng), (units, layer.sources() * GATES), &Device::Cpu)?;
            let mut random = |lines: usize| {
                let values = (0..lines * width).map(|_| rng.random_range(-2.0..2.0f32)).collect();
                Var::from_vec(values, (lines, width), &Device::Cpu)
            };
            let (input, by_state) = (random(inputs * steps)?, random(units)?.as_detached_tensor());
            let outcome = |state: Tensor| -> Result<_> {
                let gradients = (&state * &by_state)?.backward()?;
                Ok([state, gradients.get(&input).unwrap().clone(), gradients.get(&weights).unwrap().clone()])
            };
            let ours = outcome(input.apply_op2(&weights, layer)?)?;
            for (ours, theirs) in ours.iter().zip(outcome(reference(layer, &input, &weights)?)?) {
                let largest = |tensor: &Tensor| tensor.abs()?.max_all()?.to_scalar::<f32>();
                assert!(largest(&(ours - &theirs)?)? <= 2e-4 * largest(&theirs)?, "{layer:?}");
            }
        }
    }
    Ok(())
}
