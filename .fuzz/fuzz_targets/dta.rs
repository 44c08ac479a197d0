#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    hemalens_fuzz::check_format(bytes, &[b"<stata_dta>", b"r\x01\x01", b"r\x02\x01"])
});
