from checks.ecosystem import Ecosystem
from checks.ecosystems.rust.project import describe
from checks.model import BUILD, LINT, STEPS, TEST

ECOSYSTEM = Ecosystem(
    type="rust",
    manifests=("Cargo.toml",),
    suffixes=(".rs",),
    test_files=(r"(^|/)tests/", r"(^|/|_)tests?\.rs$"),
    configuration={
        "Cargo.toml": STEPS,
        **dict.fromkeys(("Cargo.lock", ".cargo/config.toml", "rust-toolchain*"), (TEST, BUILD)),
        **dict.fromkeys(("clippy.toml", ".clippy.toml"), (LINT,)),
    },
    describe=describe,
)
