from checks.ecosystem import Ecosystem
from checks.ecosystems.go.project import describe
from checks.model import BUILD, LINT, TEST

ECOSYSTEM = Ecosystem(
    type="go",
    manifests=("go.mod",),
    suffixes=(".go",),
    test_files=(r"_test\.go$",),
    configuration={
        **dict.fromkeys(("go.mod", "go.sum", "go.work", "go.work.sum"), (TEST, BUILD)),
        **dict.fromkeys((".golangci.*", "staticcheck.conf"), (LINT,)),
    },
    describe=describe,
    data_folders=("cmd", "internal", "pkg"),
)
