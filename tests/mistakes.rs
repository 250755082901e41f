//! Pins each compile error's place and words. After changing one on purpose, run with
//! `TRYBUILD=overwrite` and read the difference.

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
