"""How a person asks, in each language, to leave a step out or to weaken a check. All is in lower case."""

from typing import TypedDict


class Phrases(TypedDict):
    hints: dict[str, str]  # plain words between bars, which spare most sentences the pattern of the same name
    doubts: str  # this and the rest are regular expressions; these make a sentence a condition or a complaint
    subjects: dict[str, str]  # what each step is called; SUBJECTS, below, stands for a list of them
    article: str  # what may stand before a subject
    joiner: str  # and between two
    opening: str  # what may stand before a request in its clause
    closing: str  # and after it; "don't run the tests in parallel" waives nothing
    waives: str
    runs: str
    lasting: str  # makes a waiver hold for the session
    negation: str  # just before a request to weaken, it says the opposite
    weakens: dict[str, str]


EVERYTHING = "everything"
TOPICS = (
    "test|spec|suite|lint|build|type|check|verif|compil|rule|warning|strict|coverage|assert|anything|ignore|clippy"
    "|ruff|mypy|golangci|tsc|jest|prueba|probar|pruebes|tipos|regla|nada|comprob"
    "|テスト|リント|ビルド|型|チェック|検証|ルール|警告|何も"
    "|测试|測試|单测|构建|编译|编譯|建置|检查|檢查|验证|驗證|规则|規則|任何"
)
_RUNNER = r"(?:(?:npm|pnpm|yarn|bun|make|just|mise|cargo|go|dotnet|mvn|gradle)(?: run)? )"
TOOLS = {
    "test": rf"{_RUNNER}test|pytest|vitest|jest|rspec|phpunit|tests?",
    "lint": rf"{_RUNNER}lint|eslint|ruff|flake8|clippy|rubocop|golangci-lint|lint(?:ers?|ing)?",
    "build": rf"{_RUNNER}build|builds?",
    "typecheck": rf"{_RUNNER}?type[- ]?check(?:s|ing|er)?|tsc|mypy|pyright",
}
_A_TEST = r"(?:\btests?\b|\bspecs?\b|\btest_\w|[._](?:test|spec)\.\w|\bassert)"
_A_SETTING = r"(?:lint|ruff|flake8|clippy|rubocop|mypy|pyright|tsconfig|strict|coverage)"

_EN_RUN = r"(?:re-?)?(?:run(?:ning)?|execut(?:e|ing))"
_EN_NO_NEED = (
    r"(?:(?:there(?:'s| is) )?no need (?:for you )?to|(?:you |we )?(?:don'?t|do not) (?:need|have) to|you needn't"
    r"|(?:don'?t|do not) bother(?: to)?|i (?:don'?t|do not) (?:want|need) you to)"
)
_EN_DO_NOT = r"(?:don'?t|do not)(?: (?:waste time|worry about|try(?: to)?))?"
# It belongs to the sentence before it: "The tests are slow. Don't run them."
REFERS_BACK = r"(?:so )?(?:please )?(?:don'?t|do not|no need to) run (?:them|it)\b"
# Up to four words that describe what follows: "the flaky login test", but not "the print from the test".
_EN_WORDS = r"(?:(?!(?:from|in|inside|to|so|and|then|but|that|which|because|if|for|with|on|run)\s)[^\s,;]+ ){0,4}\S*?"
_EN_CONFIGURATION = rf"(?:{_A_SETTING}\w*|golangci\S*) (?:config\w*|settings|rules)"
_EN_SETTING = rf"(?:{_A_SETTING}|\brules?\b|\bthreshold|\b[a-z]{{1,3}}\d{{3,4}}\b)"
ENGLISH: Phrases = {
    "hints": {
        "waives": "n't run|n't re|n't exec|n't test|n't lint|n't verif|n't compil|dont |not run|not re-|not rerun"
        "|not exec|not test|not lint|not verif|not compil|need to|you to|have to|needn't|bother|skip|without run"
        "|without test|without lint|never r|stop r|myself|to me|no testing|no linting|no verif"
        "|avoid r|waste time|worry about|try |n't build|not build|hold off|refrain",
        "runs": "run|skip",
        "weakens": "remove|delete|drop|rid of|prune|dedup|skip|disable|xfail|comment out|quarantine|ignore|exclude"
        "| off|relax|loosen|lower|silence|suppress|downgrade|only run|run only|config|settings|rule|lint",
    },
    "doubts": r"\b(?:if|unless(?! i\b)|why|whether|said|says|told|wrote|when(?:ever)?(?! (?:you're |you are )?done))\b"
    r"|^(?!(?:can|could) you\b).*\?",
    "subjects": {
        "test": r"(?:unit )?tests?(?: suites?)?|testing|specs|suite",
        "build": r"rebuild(?:ing)?|building|compil(?:e|ing|er|ation)",
        EVERYTHING: r"anything|checks|verif(?:y|ying|ication)",
    },
    "article": r"(?:(?:the|any|our|my|of) ){0,3}",
    "joiner": rf"(?:,? (?:and|n?or|&) |, | ?/ ?)(?:{_EN_RUN} )?",
    "opening": r"(?:^|[,;(—–]| -|\b(?:and|but|so|note:|important:|ps:))[\s,]*(?:(?:please|pls|also|just|ok(?:ay)?|now"
    r"|then|for now|from now on|going forward|this time|let's|(?:you|we) can|(?:can|could) you|feel free to"
    r"|it's (?:ok|fine) to)[, ]+)*",
    "closing": r"(?: (?:it|this|that|them|the changes?))?(?=\s*(?:$|[,;:.!?()—–]|- )| (?:for (?:now|this|the rest|that)"
    r"|from now|yet|this time|in this session|here|now|right now|today|again|any ?more|please|at all|afterwards"
    r"|pls|in this turn|on (?:this|my) (?:machine|laptop)|under any|when (?:you're |you are )?done|at the end"
    r"|locally|yourself|because|since|as (?:i|they|it)|just|and|but|or (?:commit|push)|i'll|i will|until i"
    r"|unless i|going forward)\b)",
    "waives": rf"(?:{_EN_DO_NOT}|never|stop|skip|avoid|not|hold off on|refrain from|{_EN_NO_NEED}) {_EN_RUN} SUBJECTS"
    rf"|(?:ci (?:will )?runs? )?SUBJECTS(?: (?:are|is|takes?|needs?|hits?) [^.,;]{{0,60}})?"
    rf"(?:[.,;]|(?= so)) {REFERS_BACK}"
    rf"|(?:skip|{_EN_NO_NEED}(?: with(?= the))?|(?:don'?t|do not) worry about(?= the)) SUBJECTS"
    r"|(?:don'?t|do not) (?=(?:test|lint|verify|rebuild|compile)\b|build[,.;!])SUBJECTS"
    r"|no (?=testing|linting|verification)SUBJECTS(?:(?: is)? (?:needed|required|necessary))?"
    rf"|i(?:'ll| will| can) (?:{_EN_RUN} )?SUBJECTS (?:it |this )?(?:later )?myself|leave SUBJECTS to me"
    r"|(?:commit|push|merge|ship|finish|do|fix|apply|change|edit|rename|update|bump|add|make|remove|write|implement|refactor)"
    r" (?:[^\s,;]+ ){0,8}"
    rf"without (?:{_EN_RUN} |(?=testing|linting))SUBJECTS",
    "runs": rf"(?:go ahead and |always |do |start )?{_EN_RUN} (?:all )?SUBJECTS|(?:don'?t|do not|never) skip SUBJECTS",
    "lasting": r"for now|from now on|from here on|going forward|any ?more|this session|rest of the"
    r"|un(?:til|less) i|\bnever\b",
    "negation": r"(?:n't|\bdont|\bnot|\bnever|\bwithout|\bno|instead of|rather than|\byou|\bit|\bthey)"
    r"(?<!can you)(?<!ld you) (?:(?:just|ever|simply|\w+,? or|\w+,) )*$",
    "weakens": {
        "delete": rf"(?<![\w-])(?:remove|delete|drop|get rid of|prune|dedupe|deduplicate) (?:{_EN_WORDS}{_A_TEST}"
        r"|.{0,60}\b(?:and|with) (?:its|their|(?:the|any|all) (?:related|associated|corresponding)) (?:\w+ )?tests?\b)",
        "skip": rf"\b(?:skip|disable|xfail|comment out|quarantine|ignore|exclude|turn off) {_EN_WORDS}{_A_TEST}"
        rf"|\bmark .{{0,60}}{_A_TEST}.{{0,60}}\b(?:skip|xfail|ignored|disabled)"
        r"|\b(?:only run|run only) .{0,40}\btests\b",
        "loosen": r"\b(?:disable|(?:turn|switch) off|ignore|exclude|relax|loosen|lower|silence|suppress|downgrade)\b"
        rf".{{0,60}}{_EN_SETTING}|\b(?:turn|switch) .{{0,30}}{_EN_SETTING}.{{0,30}}\boff\b"
        rf"|\b(?:remove|drop) {_EN_WORDS}(?:rules?|linters?|threshold|lint (?:step|script|config))\b"
        rf"|\b(?:fix|update|migrate|upgrade|change|adjust|simplify) {_EN_WORDS}{_EN_CONFIGURATION}"
        rf"|{_EN_CONFIGURATION} (?:is|are) (?:outdated|out of date|deprecated|invalid|wrong|broken|too strict)"
        r"|\b(?:linter|rule) (?:is deprecated|no longer exists|(?:does not|doesn't) exist)"
        r"|\b(?:don't|do not|stop) (?:apply(?:ing)? )?lint(?:ing)? (?!it|this)\S"
        r"|\badd .{1,60} to .{0,30}(?:ignore|exclude)",
    },
}

_ES_RUN = r"(?:(?:vuelvas a |volver a )?(?:ejecut(?:ar|es|e)|corr(?:er|as|a)|lan(?:zar|ces)|pas(?:ar|es)))"
_ES_WORDS = r"(?:(?!(?:de|del|en|y|para|que)\s)[^\s,;]+ ){0,3}\S*?"
SPANISH: Phrases = {
    "hints": {
        "waives": "ejecut|corras|corra |correr|lanzar|lances|pases|pasar|probar|pruebes|compiles|hace falta|necesari"
        "|hay que|necesitas|tienes que|saltat|sáltat|saltarte|omite |omitir|preocupes",
        "runs": "ejecut|corre |lanza|saltes",
        "weakens": "elimina|borra|quita|desactiva|deshabilita|ignora|omite |salta|sáltate|excluye|relaja|baja",
    },
    "doubts": r"\b(?:si|cuando|por qué|dice|dijo|dije|escribió)\b|[?¿]",
    "subjects": {
        "test": r"pruebas(?: unitarias)?|tests(?: unitarios)?|suite|probar(?:lo|la)?|pruebes|testear(?:lo)?",
        "build": r"compilación|compilar(?:lo)?|compiles",
        "typecheck": r"(?:comprobación|verificación|chequeo) de tipos",
        EVERYTHING: r"nada|comprobaciones|verificaciones|verificar(?:lo)?",
    },
    "article": r"(?:(?:el|la|l[oa]s|ningún|ninguna) )?",
    "joiner": r"(?:,? (?:y|ni|o) |, )",
    "opening": r"(?:^|[,;(¡—–]|\b(?:y|pero|nota:))[\s,]*(?:(?:por favor|por ahora|de momento|por el momento|ahora"
    r"|ya|esta vez|a partir de ahora|de ahora en adelante|puedes|también)[, ]+)*",
    "closing": r"(?=\s*(?:$|[,;:.!()—–])| (?:por (?:ahora|favor|el momento)|de (?:momento|ahora)|a partir"
    r"|esta vez|todavía|aún|ahora|más|porque|ya que|que (?:ya|yo)|solo|sólo|nada|y|pero)\b)",
    "waives": rf"(?:no|nunca|deja de|no quiero que) {_ES_RUN} SUBJECTS|no (?:l[oa] )?(?=pruebes|compiles)SUBJECTS"
    rf"|no (?:hace falta|es necesario|hay que|necesitas|tienes que) (?:que )?(?:{_ES_RUN} |(?=\w+ar|pruebes))SUBJECTS"
    r"|(?:sáltate|saltate|saltarte|omite|omitir|no te preocupes por) SUBJECTS"
    rf"|(?:haz\w*|arregla\w*|cambia|sube\w*|corrige) (?:[^\s,;]+ ){{0,8}}sin (?:{_ES_RUN} |(?=probar))SUBJECTS",
    "runs": r"(?:ejecuta|corre|lanza|vuelve a ejecutar|no te saltes) (?:tod[oa]s )?SUBJECTS",
    "lasting": r"por ahora|de momento|por el momento|a partir de ahora|de ahora en adelante|esta sesión|\bnunca\b",
    "negation": r"\b(?:no|sin|nunca|ni|en (?:vez|lugar) de) (?:\w+ )?$",
    "weakens": {
        "delete": rf"\b(?:elimina|borra|quita)r? (?:{_ES_WORDS}(?:{_A_TEST}|\bpruebas?\b)"
        r"|.{0,60}\by sus (?:pruebas|tests))",
        "skip": rf"\b(?:desactiva|deshabilita|ignora|omite|salta|sáltate|excluye)r? "
        rf"{_ES_WORDS}(?:{_A_TEST}|\bpruebas?\b)",
        "loosen": rf"\b(?:desactiva|deshabilita|ignora|excluye|relaja|baja|quita)r?\b"
        rf".{{0,60}}(?:{_A_SETTING}|regla|cobertura)",
    },
}

_JA_RUN = r"(?:再?実行(?:し|する|せ)?|走らせる?|回[さす]|流[さす]|やら|やる|かける?|し|する|せ)"
_JA_PLEASE = r"(?:して|する[。 ]*$|しましょう|をお願い)"
JAPANESE: Phrases = {
    "hints": {
        "waives": "ないで|なくて|不要|いらな|いりま|要らな|要りま|必要|ず|スキップ|省略|飛ばし|省い|自分で|なしで",
        "runs": "実行|走らせ|回し|流し|スキップ",
        "weakens": "削除|消し|スキップ|無効|除外|無視|オフ|緩め|下げ",
    },
    "doubts": r"なぜ|どうして|なんで|もし|場合|たら|なら|と言|と書|ですか|ますか|でしたね|ましたね|[?？]",
    "subjects": {
        "test": r"(?:ユニット|単体)?テスト",
        "lint": r"リント|リンター",
        "build": r"ビルド|コンパイル",
        "typecheck": r"型チェック|型検査",
        EVERYTHING: r"チェック|検証|何(?=も)",
    },
    "article": "",
    "joiner": r" ?[、・とやも] ?",
    # After these, the subject is some of the tests: 不安定なテスト, 結合テスト.
    "opening": r"(?<![ァ-ヶa-z\dの合いなたる])",
    "closing": "",
    "waives": rf"SUBJECTS ?(?:の実行)?[はをも]?(?:今回は|今は|まだ|もう|当面|一切)?(?:{_JA_RUN}"
    r"(?:ないで(?=[。、！!]|$|くだ|下さ|ね|いい|良い|ほし|欲し|おい|大丈夫)|なくて(?:も)?(?:いい|良い|よい|大丈夫|結構|ok)"
    r"|必要[はも]?(?:ない|ありません)|ずに?(?!.*(?:ないで|ました|だめ|ダメ|禁止))(?=.*て))"
    r"|不要|[い要]らない|[い要]りません|必要(?:ない|ありません)|(?:スキップ|省略)(?:して(?!は|い[るま]|しま)|で)"
    r"|飛ばして(?!は|い[るま])|省いて|なしで(?=コミットして|プッシュして|いい)(?!.*(?:ないで|ては|だめ|ダメ))|自分で(?:やり|やる|実行))",
    "runs": r"SUBJECTS ?[はをも]?(?:(?:実行し|走らせ|回し|流し)て|スキップしないで)",
    "lasting": r"今は|当面|当分|しばらく|今後|これから|以降|このセッション|とりあえず",
    "negation": r"(?!)",
    "weakens": {
        "delete": rf"(?:テスト|{_A_TEST})[^、。の]{{0,30}}(?:削除{_JA_PLEASE}|消して)(?!は)",
        "skip": rf"(?:テスト|{_A_TEST})[^、。の]{{0,30}}(?:スキップ|無効[化に]|除外){_JA_PLEASE}(?!は)",
        "loosen": rf"(?:{_A_SETTING}|ルール|リント|カバレッジ).{{0,30}}"
        rf"(?:(?:無効[化に]|除外|無視|オフに){_JA_PLEASE}|緩めて|下げて)(?!は)",
    },
}

_ZH_RUN = r"(?:再|去|重新)?(?:运行|運行|执行|執行|跑|做|进行|進行)"
_ZH_NO = r"(?:不要|不用|不必|不需要?|无需|無需|别|別|没必要|沒必要)"
CHINESE: Phrases = {
    "hints": {
        "waives": "不|无需|無需|别|別|必要|跳过|跳過|自己",
        "runs": "运行|運行|执行|執行|跑|跳过|跳過",
        "weakens": "删|刪|移除|去掉|跳过|跳過|禁用|忽略|排除|关|關|放宽|降低",
    },
    "doubts": r"如果|若|为什么|為什麼|为啥|怎么|怎麼|是否|说|說|写着|吗|嗎|[?？]",
    "subjects": {
        "test": r"(?:单元|單元)?(?:测试|測試)|单测",
        "lint": r"代码检查|静态检查",
        "build": r"构建|编译|構建|建置|編譯",
        "typecheck": r"类型检查|類型檢查|型別檢查",
        EVERYTHING: r"检查|檢查|验证|驗證|任何(?:东西|命令)",
    },
    "article": r" ?(?:任何)?",
    "joiner": r" ?[、和或与與及/] ?",
    "opening": r"(?:^|[,，;；(（]|但是?|并且?|然后)\s*(?:请|請|先|也|都|就|你|可以|直接"
    r"|这次|這次|暂时|暫時|目前|现在|現在|以后|以後|今后"
    r"|从现在(?:起|开始)|從現在(?:起|開始)|接下来)*",
    "closing": r"(?=\s*[了吧啦]?\s*(?:$|[,，;；。.!！)）]|直接|我|就))",
    "waives": rf"{_ZH_NO}(?:再|{_ZH_RUN})?SUBJECTS|(?:跳过|跳過)SUBJECTS|SUBJECTS(?:就|先|暂时|都)*{_ZH_NO}{_ZH_RUN}"
    rf"|我(?:会|會|来)?自己(?:来|{_ZH_RUN})*SUBJECTS",
    "runs": rf"{_ZH_RUN}(?:一下|所有)?SUBJECTS|{_ZH_NO}(?:跳过|跳過)SUBJECTS",
    "lasting": r"暂时|暫時|目前|以后|以後|今后|今後|从现在|從現在|接下来|这个会话",
    "negation": r"(?:不要|不能|不许|不准|不得|别|別|禁止|勿|你)[^,，]{0,8}$",
    "weakens": {
        "delete": rf"(?:删除|删掉|刪除|移除|去掉)(?!了)[^,，。]{{0,20}}(?:测试|測試|{_A_TEST})(?![中里裡])"
        r"|把[^,，。]{0,20}(?:测试|測試)(?:用例)?(?:删|刪|移除|去掉)",
        "skip": rf"(?:跳过|跳過|禁用|忽略|排除)(?!了)[^,，。]{{0,20}}(?:测试|測試|{_A_TEST})(?![中里裡])",
        "loosen": rf"(?:禁用|忽略|排除|关闭|關閉|关掉|放宽|降低)(?!了)"
        rf"[^,，。]{{0,30}}(?:{_A_SETTING}|规则|規則|覆盖率)",
    },
}

LANGUAGES = (ENGLISH, SPANISH, JAPANESE, CHINESE)
