from checks.ecosystems.base import Ecosystem, affecting
from checks.ecosystems.nodejs import analysers, testers
from checks.ecosystems.nodejs.end_to_end import is_end_to_end
from checks.ecosystems.nodejs.imports import imports
from checks.ecosystems.nodejs.project import describe
from checks.model import BUILD, LINT, STEPS, TEST, TYPECHECK

_LOCK_FILES = "package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock pnpm-workspace.yaml"
_BUNDLERS = "webpack rollup rolldown rspack tsup tsdown next nuxt astro svelte"

ECOSYSTEM = Ecosystem(
    type="nodejs",
    manifests=("package.json", "deno.json", "deno.jsonc"),
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro"),
    test_files=(
        r"[._-](test|spec)\.[cm]?[jt]sx?$",
        r"(^|/)(__tests__|test)/[^/]*$",
        r"(^|/)test\.[cm]?[jt]s$",
    ),
    configuration={
        **affecting(STEPS, "package.json deno.json deno.jsonc"),
        **affecting((TEST, BUILD, TYPECHECK), _LOCK_FILES),
        **affecting((BUILD, TYPECHECK), "tsconfig*.json jsconfig.json"),
        **affecting((LINT,), "eslint.config.* .eslintrc* .eslintignore biome.json* .oxlintrc.json oxlint.config.*"),
        **affecting((TEST,), "jest.config.* vitest.config.* vitest.workspace.* .mocharc.* bunfig.toml"),
        **affecting((TEST, BUILD), "vite.config.* babel.config.* .babelrc .swcrc"),
        **{f"{bundler}.config.*": (BUILD,) for bundler in _BUNDLERS.split()},
    },
    describe=describe,
    tools=(*testers.TOOLS, *analysers.TOOLS),
    is_end_to_end=is_end_to_end,
    imports=imports,
    loosening=(
        r"[\w@/-]['\"]?: *\[?['\"]off['\"]",
        r"\b(?:testPathIgnorePatterns|testNamePattern|passWithNoTests|ignoreBuildErrors|ignoreDuringBuilds)\b",
        r"\b(?:exclude|ignores|globalIgnores)\b.{0,500}(?:\.(?:test|spec)\.|\bsrc/|\btests?/)",
    ),
)
