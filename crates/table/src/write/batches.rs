//! Rows gathered as Arrow batches, for a data frame.

use std::io;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::arrays::Arrays;
use super::block::{Block, Encoding, RowWriter};
use super::schema::{Schema, TextLayout};

pub struct Batches {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
    empty: Block,
}

impl Batches {
    pub fn new(schema: &Schema, layout: TextLayout) -> Self {
        let arrow = schema.to_arrow(layout);
        Self {
            empty: Block::new(Encoding::Arrays(Arrays::new(arrow.clone())), schema),
            schema: arrow,
            batches: Vec::new(),
        }
    }
}

impl RowWriter for Batches {
    fn block(&self) -> Block {
        self.empty.clone()
    }

    fn append(&mut self, block: Block) -> io::Result<()> {
        self.batches.push(block.into_batch()?);
        Ok(())
    }
}
