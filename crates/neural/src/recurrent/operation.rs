//! The layer as an operation that candle can differentiate.

use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Tensor, bail};
use fearless_simd::{Level, dispatch};

use super::{Recurrent, kernel};

impl CustomOp2 for Recurrent {
    fn name(&self) -> &'static str {
        "recurrent"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (input, weights) = (contiguous(input, input_layout)?, contiguous(weights, weights_layout)?);
        let state = dispatch!(Level::new(), simd => kernel::last_state(simd, *self, input, weights));
        let shape = (self.units, state.len() / self.units);
        Ok((CpuStorage::F32(state), shape.into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weights: &Tensor,
        _state: &Tensor,
        by_state: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let values = |tensor: &Tensor| tensor.flatten_all()?.to_vec1::<f32>();
        let (x, w, d) = (values(input)?, values(weights)?, values(by_state)?);
        let (by_input, mut by_weight) =
            dispatch!(Level::new(), simd => kernel::gradients(simd, *self, &x, &w, &d));
        for (weight, gradient) in by_weight.iter_mut().enumerate() {
            if self.is_absent(weight) {
                *gradient = 0.0;
            }
        }
        let like = |tensor: &Tensor, values| Tensor::from_vec(values, tensor.shape(), tensor.device());
        Ok((Some(like(input, by_input)?), Some(like(weights, by_weight)?)))
    }
}

fn contiguous<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else {
        bail!("a recurrent layer got a strided tensor")
    };
    Ok(&storage.as_slice()?[start..end])
}
