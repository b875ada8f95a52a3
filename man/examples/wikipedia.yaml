# English Wikipedia, from any taxon down to its species:
#   crawl --spec wikipedia.yaml https://en.wikipedia.org/wiki/Balistidae | taxa-join --format csv
layers:
  - name: taxon
    # The box labels the lineage (Order:, Family:).
    labelled: table.biota td:not([colspan]) + td
    # The children are in the box, or in a section with a title such as Genera or Species. Pictures and cladograms
    # there also name other taxa.
    names: >
      (//table[contains(@class, 'biota')]//tr[preceding-sibling::tr[td[2]]]/td[@colspan][not(.//img)]
      | //div[contains(@class, 'mw-parser-output')]/(. | section)/*
        [preceding-sibling::*[self::h2 or h2][1][matches(lower-case(.),
          'species|genera|tribes|famil|orders|taxa|taxonom|classification|systematic|subdivision')]]
        [not(self::h2 or h2 or self::figure or matches(string(@class), 'gallery|thumb|navbox|hatnote|clade|reflist'))]
        [not(.//table[contains(@class, 'clade')])])
    # The link of each name above a species, unless it is red (.new) and so has no page.
    follow: >
      //a[@href][not(matches(string(@class), 'new|ext'))][matches(., '^[A-Z][a-z]+$')]
        [parent::i or i or matches(., '(ae|ini|ina|oidea|oidei|ales|formes)$') and not(parent::small)]
        [not(ancestor::td[not(@colspan)]/ancestor::table[contains(@class, 'biota')])]
    then: taxon
