from checks.ecosystem import Ecosystem
from checks.ecosystems.nodejs.project import describe
from checks.model import BUILD, LINT, STEPS, TEST, TYPECHECK

_LOCK_FILES = ("package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "deno.lock")
_BUNDLERS = ("webpack", "rollup", "rolldown", "rspack", "tsup", "tsdown", "next", "nuxt", "astro", "svelte")

ECOSYSTEM = Ecosystem(
    type="nodejs",
    manifests=("package.json", "deno.json", "deno.jsonc"),
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro"),
    test_files=(r"[._-](test|spec)\.[cm]?[jt]sx?$", r"(^|/)(__tests__|test)/", r"(^|/)test\.[cm]?[jt]s$"),
    configuration={
        **dict.fromkeys(("package.json", "deno.json", "deno.jsonc"), STEPS),
        **dict.fromkeys((*_LOCK_FILES, "pnpm-workspace.yaml"), (TEST, BUILD, TYPECHECK)),
        **dict.fromkeys(("tsconfig*.json", "jsconfig.json"), (BUILD, TYPECHECK)),
        **dict.fromkeys(("eslint.config.*", ".eslintrc*", ".eslintignore", "biome.json*"), (LINT,)),
        **dict.fromkeys((".oxlintrc.json", "oxlint.config.*"), (LINT,)),
        **dict.fromkeys(("jest.config.*", "vitest.config.*", "vitest.workspace.*", ".mocharc.*"), (TEST,)),
        **dict.fromkeys(("vite.config.*", "babel.config.*", ".babelrc", ".swcrc"), (TEST, BUILD)),
        **{f"{bundler}.config.*": (BUILD,) for bundler in _BUNDLERS},
    },
    describe=describe,
)
