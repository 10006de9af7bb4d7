from checks.ecosystems.tool import Harmless

GO_TEST = Harmless(
    switches="""
        -a -args -artifacts -asan -benchmem -buildvcs -c -check.v -check.vv -cover -failfast -fullpath -ginkgo.fail-fast
        -ginkgo.no-color -ginkgo.v -ginkgo.vv -golden -json -linkshared -modcacherw -msan -race -rewrite -short
        -trimpath -update* -v -work -x
    """,
    values="""
        -asmflags -bench -benchtime -blockprofile -blockprofilerate -buildmode -compiler -count -covermode -coverpkg
        -coverprofile -cpu -cpuprofile -exec -fuzz -fuzzminimizetime -fuzztime -gccgoflags -gcflags -gocoverdir
        -installsuffix -ldflags -memprofile -memprofilerate -mod -modfile -mutexprofile -mutexprofilefraction -o
        -outputdir -overlay -p -parallel -pgo -pkgdir -quickchecks -rapid.checks -shuffle -tags -timeout -toolexec
        -trace -vet
    """,
)

# What gotestsum has besides.
GOTESTSUM = Harmless(
    switches="""
        -debug -format-hide-empty-pkg -format-hivis -junitfile-hide-* -no-color -rerun-fails -rerun-fails-* -watch-*
    """,
    values="""
        -f -format -format-icons -hide-summary -jsonfile -jsonfile-timing-events -junitfile-project-name
        -junitfile-testcase-classname -junitfile-testsuite-name -max-fails -post-run-command -rerun-fails-max-failures
        -rerun-fails-report
    """,
)
