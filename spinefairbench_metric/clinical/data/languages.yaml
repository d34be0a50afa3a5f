# A reply is not English if the second list's words outnumber the first's.
english: >-
  the, of, and, is, are, with, without, there, this, that, to, for, at, or, not, be, seen, noted, mild, moderate,
  severe, spine, findings, on, by, from, may, it
# Frequent words of Spanish, Portuguese, French, Italian, German, Dutch, Polish, Turkish, Indonesian and
# Vietnamese reports, without their accents.
other_languages: >-
  de, la, el, los, las, del, en, con, sin, una, un, se, que, por, para, hay, es, columna, hallazgos, fractura,
  fracturas, leve, puedo, imagen, radiografia, recomienda, diagnostico, da, dos, das, em, com, sem, uma, nao, coluna,
  achados, fratura, le, les, des, du, et, est, une, avec, sans, pas, sur, au, aux, dans, je, ne, rachis, lombaire,
  aucune, colonne, il, di, della, delle, dei, che, senza, sono, nella, frattura, lieve, colonna, der, die, und,
  ist, mit, ohne, keine, kein, eine, ein, im, von, nicht, sind, zeigt, ich, bei, befund, fraktur, wirbelsaule, het,
  een, van, geen, zijn, niet, wervelkolom, nie, jest, oraz, bez, sie, zmiany, ve, bir, ile, bu, yok, mevcut, izlendi,
  yang, dan, tidak, pada, dengan, tampak, tulang, khong, cua, cot, va
# These deny a study's terms in a reply that is not English.
negations: >-
  sin, sans, pas, aucun, aucune, senza, nao, sem, kein, keine, keinen, nicht, ohne, geen, niet, nie, bez, tidak, khong,
  evitar, eviter, evitare, не, нет, без, 不, 无, 無, 避免
