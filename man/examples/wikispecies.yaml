# Wikispecies, from any taxon down to its lowest:
#   crawl --spec wikispecies.yaml https://species.wikimedia.org/wiki/Pierini | taxa-join --format csv
# Each page gives its lineage and its children under Taxonavigation, with a label for each rank.
layers:
  - name: taxon
    labelled: >
      :is(table.mw-collapsed p, table.mw-collapsed + p, :has(> #Taxonavigation) + p) :is(a, .selflink)
    # The children come after the page's own name. A red link (.new) has no page yet.
    follow: >
      :is(table.mw-collapsed, :has(> #Taxonavigation)) + p > :is(.selflink, :has(.selflink)) ~ a:not(.new),
      :is(table.mw-collapsed, :has(> #Taxonavigation)) + p > :is(.selflink, :has(.selflink)) ~ * a:not(.new)
    then: taxon
