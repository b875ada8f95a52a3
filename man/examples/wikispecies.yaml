# Wikispecies, from any taxon down to its lowest:
#   crawl --spec wikispecies.yaml https://species.wikimedia.org/wiki/Pierini | taxa-join --format csv
# Each page gives its lineage and its children under Taxonavigation, with a label for each rank.
layers:
  - name: taxon
    # The names between that heading and the next.
    labelled: >
      :has(> #Taxonavigation) ~ :is(p, table):not(:has(> #Taxonavigation) ~ :is(h2, .mw-heading) ~ *)
      :is(a, .selflink)
    # The children come after the page's own name, in its paragraph or a later one. A red link (.new) has no page.
    follow: >
      :has(> #Taxonavigation) ~ p:not(:has(> #Taxonavigation) ~ :is(h2, .mw-heading) ~ *)
      a:not(.new):is(
        :is(.selflink, :has(.selflink)) ~ *,
        :is(.selflink, i:has(.selflink), b:has(.selflink), p:has(.selflink)) ~ * *)
    then: taxon
