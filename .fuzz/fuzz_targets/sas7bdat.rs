#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    hemalens_fuzz::check_format(bytes, &[b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60"])
});
