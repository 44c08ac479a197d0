#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { hemalens_fuzz::check_format(bytes, &[b"$FL2", b"$FL3"]) });
