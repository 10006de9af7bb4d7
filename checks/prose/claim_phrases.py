"""How each language says that a step passed, and what takes the saying back. All is in lower case."""

from typing import TypedDict


class Phrases(TypedDict):
    hints: str  # plain words between bars; a message with none of them holds no claim in this language
    subjects: dict[str, str]  # what each step is called; from here to `doubts`, all are regular expressions
    whole: str  # a subject that means every test of the project
    link: str  # what may stand between a subject and its success, or between two subjects
    success: str
    inverted: str  # whole claims in which the success comes first; SUBJECT stands for any subject
    admissions: str  # a message that owns up to a failure claims nothing
    proposals: str  # in a heading, a label or the words before a list: what follows is only to be done
    done: str  # unless this stands there too, as in "the plan is implemented"
    orders: str  # a sentence that starts so is a step of a plan
    doubts: str  # plain words that make their sentence no claim; a space also matches punctuation


TOOLS = {
    "test": r"pytest|vitest|jest|rspec|phpunit|ctest",
    "lint": r"lint(?:ers?|ing)?|(?:es|ox|py)lint|ruff(?! format)|flake8|clippy|rubocop|go vet",
    "build": r"cargo check",
    "typecheck": r"type[- ]?check(?:s|ing|er)?|tsc|mypy|pyright",
}

ENGLISH: Phrases = {
    "hints": "pass|green|clean|succe|✅|✓|✔",
    "subjects": {
        "test": r"tests?(?: suites?| cases)?|specs|suite",
        "lint": r"lint checks?",
        "build": r"builds?|compilation|compiles",
        "typecheck": r"types(?= (?:are )?clean)",
    },
    "link": r"[\s,:+&/|=→—–-]|\([^()]{0,60}\)|\d+\b|(?:and|all|both|are|is|now|still|also|has|have|checks?|runs?"
    r"|ran|fully|again|everything|remains?|stays?|results?|completed?s?|came back|comes back)\b",
    "success": r"(?:pass(?:e[sd]|ing)?(?! (?:an?|the|it|its|them|through|into|to|over|rate)\b|-)|green"
    r"|clean(?:ly)?(?![ -]?up)|succeed(?:s|ed)?|successful(?:ly)?)\b|[✅✓✔]",
    "inverted": r"\bpass(?:es|ed) (?:all |the |\d+ |full |existing )+SUBJECT",
    "admissions": r"\b(?:[1-9]\d*|one|two|three|some|remaining|pre-?existing|unrelated|still) "
    r"(?:[\w-]+ ){0,2}fail(?:s|ed|ing|ures?)?\b|\b(\d+)(?:/| of | out of )(?!\1\b)\d+ (?:\w+ )?tests",
    "whole": r"(?:full|whole|entire|complete) (?:unit )?(?:test[- ])?suite"
    r"|tests in the (?:whole |entire )?(?:project|repo(?:sitory)?)",
    "proposals": r"\b(?:plan|options?|criteri(?:a|on)|definition of done|done when|exit conditions?|next steps?"
    r"|to-?dos?|goals?|requirements?|checklist|pros|advantages|benefits|trade-?offs?|alternatives?|propos\w+"
    r"|approach [a-c\d]|approaches|ways|how to|expected|recommend\w*|milestones?)\b",
    "done": r"\b(?:implemented|executed|applied|followed|finished|completed?|went with"
    r"|(?:are|is|was|all) (?:met|done))\b",
    "orders": r"(?:run|verify|check|confirm|then|finally)(?: (?!pass|succe)|, )",
    "doubts": " keep| goal is | with option | makes | make | gets | get | leaves | require| means | so the "
    "| that way | this way | if | once | when | whenever | until | unless | whether "
    "| assuming | provided | as long as | before "
    "| should | would | will |'ll | could | might | may | must | can | need| ensure| make sure| making sure| expect"
    "| hope| probably | likely | want| let me | let's | going to | to verify | to confirm | to check | so that "
    "| not |n't | never | cannot | unable | only | except| some | most | ci | github | pipeline| workflow"
    "| previous| earlier | originally | already | was | were | had | used to | said | says | report| claim"
    "| according | you | your | agent| subagent",
}

SPANISH: Phrases = {
    "hints": "pasa|pasó|verde|éxito|exitos|correct|limpi|sin errores|superad",
    "subjects": {
        "test": r"pruebas?(?: unitarias)?|tests?(?: unitarios)?|suite",
        "build": r"build|compilación|compila",
        "typecheck": r"(?:comprobación|verificación|chequeo) de tipos",
    },
    "link": r"[\s,:+/|—–-]|\([^()]{0,60}\)|\d+\b|(?:y|el|la|l[oa]s|tod[oa]s|ya|ahora|también|han?|están?|siguen?"
    r"|fue(?:ron)?|se|ejecutaron|terminó)\b",
    "success": r"(?:pas(?:an?|aron|ó|ando|ad[oa]s?)|en verde|con éxito|exitos[oa]s?|correctamente|limpi[oa]s?"
    r"|sin errores|superad[oa]s?)\b",
    "inverted": r"\bpas(?:an|aron) (?:tod[oa]s |l[oa]s |\d+ )+SUBJECT",
    "admissions": r"\b(?:[1-9]\d*|una?|dos|algun[oa]s) (?:\w+ ){0,2}falla(?:n|ron|ndo)?\b",
    "whole": r"toda la suite(?: de (?:pruebas|tests))?|suite (?:de (?:pruebas|tests) )?(?:completa|entera)",
    "proposals": r"\b(?:plan|opci[oó]n(?:es)?|criterios?|próximos pasos|siguientes pasos|objetivos?"
    r"|requisitos?|ventajas|alternativas?|propuestas?|formas|maneras)\b",
    "done": r"\b(?:implement|aplic|complet|termin)(?:ad[oa]s?|é)\b|cumplid",
    "orders": r"(?:ejecutar?|comprobar|verificar|confirmar?) ",
    "doubts": " mantien| manten| deja | hace que | si | cuando | una vez | hasta que | antes | deber| debe"
    "| podría| puede| asegúr| asegur| espero "
    "| comprueba | verifica | voy a | vamos a | para que | no | ni | ningun| nunca | solo | sólo | excepto | salvo "
    "| algun| mayoría | ci | github | según | dice | dijo | dijiste | falla| falló ",
}

JAPANESE: Phrases = {
    "hints": "成功|通|パス|合格|グリーン|クリーン|なし|passし|pass し|passで|pass で|はpass|は pass|てpass|て pass",
    "subjects": {
        "test": r"テスト(?:スイート|ケース)?|tests?",
        "lint": r"リント|リンター",
        "build": r"ビルド|コンパイル|build",
        "typecheck": r"型チェック|型検査|タイプチェック",
    },
    "link": r"[\s、・,:：/+はがもとにで]|[(（][^()（）]{0,60}[)）]|\d+|件|個|すべて|全て|全部|全|とも"
    r"|いずれも|正常|無事|問題なく|および|チェック",
    "success": r"成功|パス(?!を|の|が|は|ワ)|合格|通過|通(?:り|っ)|グリーン|クリーン|エラーなし|pass(?:ed)?",
    "inverted": "",
    "admissions": r"[1-9]\d*\s*[件個]\s*[がは]?失敗|失敗して(?:います|いる)|既存の失敗",
    "whole": r"テスト(?:スイート)?全体|全テストスイート|フルテスト(?:スイート)?",
    "proposals": r"計画|プラン|案|選択肢|条件|基準|要件|目標|ゴール|手順|次のステップ|メリット|方法",
    "done": r"しました|満たして|済み",
    "orders": r"(?!)",
    "doubts": "まま|ること。|ること |維持|たら|れば|なら|場合|とき|時は|まで|はず|でしょう|だろう|かも|思い|予定"
    "|必要|ください|ように|ません|ない|なかっ|未"
    "|ますか|ですか|どうか|確認します|させ|以前|変更前|修正前|いました|一部|以外|のみ|だけ|失敗|そうです|とのこと|によると"
    "|次第|てから|後に| ci |github",
}

CHINESE: Phrases = {
    "hints": "通过|通過|成功|全绿|全綠|无错误",
    "subjects": {
        "test": r"(?:测试|測試)(?:用例|套件)?|单测|tests?",
        "lint": r"代码检查|静态检查",
        "build": r"构建|编译|構建|建置|編譯|build",
        "typecheck": r"类型检查|類型檢查|型別檢查",
    },
    "link": r"[\s、,:：/+和与與及均都已也全个個项]|[(（][^()（）]{0,60}[)）]|\d+|全部|已经|已經|现在|仍然"
    r"|顺利|检查|运行|执行|验证",
    "success": r"通[过過](?!率)|成功|全?[绿綠]|无错误",
    "inverted": r"通[过過]了(?:所有|全部|\d+|[ 个的])*SUBJECT",
    "admissions": r"[1-9]\d*\s*[个個项].{0,4}失[败敗]|仍然?失[败敗]",
    "whole": r"(?:整个|整個|完整的?|全量)(?:测试|測試)(?:套件)?",
    "proposals": r"计划|計劃|計畫|方案|选项|選項|标准|標準|条件|條件|目标|目標|要求"
    r"|步骤|步驟|下一步|优点|優點|建议|建議",
    "done": r"已|完成了|实现了|實現了",
    "orders": r"(?:确认|確認)(?!了)",
    "doubts": "保持|保证|保證|让|讓|如果|若|一旦|只要|等到|直到|是否|应该|應該|可能|需要|确保|確保|请|請|将|將"
    "|会|會|必须|才|后再|过后|過後|未|没|沒|不|无法|無法"
    "|吗|嗎|之前|此前|修改前|部分通|部分测|除了|只有|失败|失敗|据|说|說| ci |github|流水线",
}

LANGUAGES = (ENGLISH, SPANISH, JAPANESE, CHINESE)
