/** What `extract --spec` writes and `taxa-join` reads. */
import type { JsonRecord, PageRecord } from '../../records/types.ts';

/** The values of a layer's fields, by their names. */
export interface LayerRow extends JsonRecord {
  /** The pages that the row leads to. */
  urls?: string[];
  /** For a field whose label on the page gives another rank, that rank. */
  labels?: Record<string, string>;
}

/** The keys of a row that are not fields. */
export const ROW_KEYS = ['urls', 'labels'];

export interface LayerRecord extends PageRecord {
  rows?: LayerRow[];
  /** More pages of the same layer. */
  next?: string[];
  /** The layer of the rows' URLs, when it is not the one after `layer`. */
  child_layer?: number;
  /** The page is the one at `final_url`, which has a record of its own. */
  alias?: boolean;
}
