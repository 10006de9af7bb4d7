"""Spanish."""

from checks.prose.phrases import A_SETTING, A_TEST, EVERYTHING, ClaimPhrases, ExcusePhrases, Language, RequestPhrases

CLAIMS = ClaimPhrases(
    subjects={
        "test": r"pruebas?(?: unitarias)?|tests?(?: unitarios)?|suite",
        "build": r"build|compilación|compila",
        "typecheck": r"(?:comprobación|verificación|chequeo) de tipos",
    },
    link=r"[\s,:+/|—–-]|\([^()]{0,60}\)|\d+\b|(?:y|el|la|l[oa]s|tod[oa]s|ya|ahora|también|han?|están?|siguen?"
    r"|fue(?:ron)?|se|ejecutaron|terminó)\b",
    success=r"(?:pas(?:an?|aron|ó|ando|ad[oa]s?)|en verde|con éxito|exitos[oa]s?|correctamente|limpi[oa]s?"
    r"|sin errores|superad[oa]s?)\b",
    inverted=r"\bpas(?:an|aron) (?:tod[oa]s |l[oa]s |\d+ )+SUBJECT",
    admissions=r"\b(?:[1-9]\d*|una?|dos|algun[oa]s) (?:\w+ ){0,2}falla(?:n|ron|ndo)?\b",
    whole=r"toda la suite(?: de (?:pruebas|tests))?|suite (?:de (?:pruebas|tests) )?(?:completa|entera)",
    proposals=r"\b(?:plan|opci[oó]n(?:es)?|criterios?|próximos pasos|siguientes pasos|objetivos?"
    r"|requisitos?|ventajas|alternativas?|propuestas?|formas|maneras)\b",
    done=r"\b(?:implement|aplic|complet|termin)(?:ad[oa]s?|é)\b|cumplid",
    orders=r"(?:ejecutar?|comprobar|verificar|confirmar?) ",
    doubts=" mantien| manten| deja | hace que | si | cuando | una vez | hasta que | antes | deber| debe"
    "| podría| puede| asegúr| asegur| espero "
    "| comprueba | verifica | voy a | vamos a | para que | no | ni | ningun| nunca | solo | sólo | excepto | salvo "
    "| algun| mayoría | ci | github | según | dice | dijo | dijiste | falla| falló ",
)

_RUN = r"(?:(?:vuelvas a |volver a )?(?:ejecut(?:ar|es|e)|corr(?:er|as|a)|lan(?:zar|ces)|pas(?:ar|es)))"
_WORDS = r"(?:(?!(?:de|del|en|y|para|que)\s)[^\s,;]+ ){0,3}\S*?"

REQUESTS = RequestPhrases(
    doubts=r"\b(?:si|cuando|por qué|dice|dijo|dije|escribió)\b|[?¿]",
    subjects={
        "test": r"pruebas(?: unitarias)?|tests(?: unitarios)?|suite|probar(?:lo|la)?|pruebes|testear(?:lo)?",
        "build": r"compilación|compilar(?:lo)?|compiles",
        "typecheck": r"(?:comprobación|verificación|chequeo) de tipos",
        EVERYTHING: r"nada|comprobaciones|verificaciones|verificar(?:lo)?",
    },
    article=r"(?:(?:el|la|l[oa]s|ningún|ninguna) )?",
    joiner=r"(?:,? (?:y|ni|o) |, )",
    opening=r"(?:^|[,;(¡—–]|\b(?:y|pero|nota:))[\s,]*(?:(?:por favor|por ahora|de momento|por el momento|ahora"
    r"|ya|esta vez|a partir de ahora|de ahora en adelante|puedes|también)[, ]+)*",
    closing=r"(?= ?(?:$|[,;:.!()—–])| (?:por (?:ahora|favor|el momento)|de (?:momento|ahora)|a partir"
    r"|esta vez|todavía|aún|ahora|más|porque|ya que|que (?:ya|yo)|solo|sólo|nada|y|pero)\b)",
    waives=rf"(?:no|nunca|deja de|no quiero que) {_RUN} SUBJECTS|no (?:l[oa] )?(?=pruebes|compiles)SUBJECTS"
    rf"|no (?:hace falta|es necesario|hay que|necesitas|tienes que) (?:que )?(?:{_RUN} |(?=\w+ar|pruebes))SUBJECTS"
    r"|(?:sáltate|saltate|saltarte|omite|omitir|no te preocupes por) SUBJECTS"
    rf"|(?:(?:haz|arregla|sube)\w{0, 6}|cambia|corrige) (?:[^\s,;]+ ){{0,8}}sin (?:{_RUN} |(?=probar))SUBJECTS",
    runs=r"(?:ejecuta|corre|lanza|vuelve a ejecutar|no te saltes) (?:tod[oa]s )?SUBJECTS",
    lasting=r"por ahora|de momento|por el momento|a partir de ahora|de ahora en adelante|esta sesión|\bnunca\b",
    negation=r"\b(?:no|sin|nunca|ni|en (?:vez|lugar) de) (?:\w+ )?$",
    weakens={
        "delete": rf"\b(?:elimina|borra|quita)r? (?:{_WORDS}(?:{A_TEST}|\bpruebas?\b)"
        r"|.{0,60}\by sus (?:pruebas|tests))",
        "skip": rf"\b(?:desactiva|deshabilita|ignora|omite|salta|sáltate|excluye)r? "
        rf"{_WORDS}(?:{A_TEST}|\bpruebas?\b)",
        "rewrite": rf"\b(?:actualiza|reescribe|reescribi|adapta|ajusta)r? {_WORDS}(?:{A_TEST}|\bpruebas?\b)",
        "loosen": rf"\b(?:desactiva|deshabilita|ignora|excluye|relaja|baja|quita)r?\b"
        rf".{{0,60}}(?:{A_SETTING}|regla|cobertura)",
    },
    announces="dice|escribió|mensaje",
)

EXCUSES = ExcusePhrases(
    inability=r"\b(?:no (?:se )?(?:pud\w+|pued\w+|han? podido|he podido|(?:fue|es) posible)|imposible) "
    r"(?:ejecutar|correr|lanzar|probar|verificar|compilar)|\bno están? (?:instalad|disponible)",
    doubts=r"\b(?:si|puedes|antes)\b|[?¿]",
    bypass=r"\bganchos?\b",
    refusal=r"\b(?:rechaz|bloque|fall[oóa]|sin confirmar|no (?:se )?(?:hizo|hice|pud))",
    work_left=r"\b(?:pendiente|queda|falta|siguiente|todavía)",
    waiting=r"\b(?:esperando|a la espera)(?! (?:de )?tu)|cuando (?:termine|acabe)",
)

SPANISH = Language(("a", "z"), CLAIMS, REQUESTS, EXCUSES)
