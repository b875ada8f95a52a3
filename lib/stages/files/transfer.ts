/** Brings one body into a partial file, carrying on from what an earlier try or run left there. */
import { closeSync, ftruncateSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { failure } from '../../records/failures.ts';
import type { BodySink, ResponseHead, Verdict, WebRequest } from '../../http/types.ts';
import type { Failure } from '../../records/types.ts';
import { isEncoded } from './coding.ts';
import type { PartialFile, LedgerTable } from './ledger.ts';

export interface TransferPlan {
  /** The partial file. */
  path: string;
  /** Its key in `partials`. */
  place: string;
  source: string;
  partials: LedgerTable<PartialFile>;
  hasChecksum: boolean;
  /** Whether the file is the body as it comes, although the server calls it encoded. */
  keepsCoding: (head: ResponseHead) => boolean;
  /** Returns the failure that the first bytes of a body show. */
  checkStart: (start: Buffer, head: ResponseHead) => Failure | undefined;
  onProgress?: (bytes: number, total?: number) => void;
}

/** Enough to tell a challenge page by. */
const START_BYTES = 65_536;

const headerOf = ({ headers }: ResponseHead, name: string): string | undefined => [headers[name]].flat()[0];

/** RFC 9110, 13.1.5: If-Range takes no weak entity tag. */
function validatorOf(head: ResponseHead): string | undefined {
  const etag = headerOf(head, 'etag');
  return etag?.startsWith('"') ? etag : headerOf(head, 'last-modified');
}

/** Where the body begins in the file, and how long the file is. */
function extentOf(head: ResponseHead, isDecoded: boolean): { first: number; total?: number } {
  const range = /^bytes (\d+)-\d+\/(\d+|\*)$/.exec(headerOf(head, 'content-range') ?? '');
  const [first, total] =
    head.status === 206 ? [range?.[1], range?.[2]] : [0, headerOf(head, 'content-length')];
  return {
    first: Number(first),
    total: isDecoded || !(Number(total) >= 0) ? undefined : Number(total),
  };
}

export class Transfer {
  /** Whether the last try asked only for the rest. */
  isResumed = false;
  private file?: number;
  private length = 0;
  private start: Buffer[] = [];

  constructor(private readonly plan: TransferPlan) {}

  /** The door calls these for each try. */
  readonly hooks: Partial<WebRequest> = {
    headersForTry: () => this.headersForTry(),
    checkHead: (head) => this.checkHead(head),
    keepsCoding: (head) => this.plan.keepsCoding(head),
    openSink: (head) => this.openSink(head),
    judge: (head) => (head.status < 400 ? this.judge(head) : undefined),
  };

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  discard(): void {
    this.close();
    rmSync(this.plan.path, { force: true });
    this.plan.partials.delete(this.plan.place);
  }

  isDecoded(head: ResponseHead): boolean {
    return isEncoded(head) && !this.plan.keepsCoding(head);
  }

  private headersForTry(): Record<string, string> {
    const { path, place, source, partials, hasChecksum } = this.plan;
    this.close();
    const partial = partials.get(place);
    // With nothing to show that the file is unchanged, two versions of it could be joined.
    const canResume = partial?.source === source && (partial.validator !== undefined || hasChecksum);
    this.length = canResume ? (statSync(path, { throwIfNoEntry: false })?.size ?? 0) : 0;
    this.isResumed = this.length > 0;
    // A run that was killed while it verified has every byte, and an empty range is an error.
    if (this.isResumed && this.length === partial?.total) this.length--;
    return {
      ...(this.isResumed && { range: `bytes=${this.length}-` }),
      ...(this.isResumed && partial?.validator && { 'if-range': partial.validator }),
    };
  }

  /** Not every server that knows Range knows If-Range. */
  private checkHead(head: ResponseHead): Failure | undefined {
    if (head.status !== 206) return undefined;
    const { first, total } = extentOf(head, this.isDecoded(head));
    if (first === 0) return undefined;
    const known = this.plan.partials.get(this.plan.place);
    const isSameFile =
      (known?.total ?? total) === total &&
      (!known?.validator || (validatorOf(head) ?? known.validator) === known.validator);
    if (first <= this.length && isSameFile && !this.isDecoded(head)) return undefined;
    this.discard();
    return failure('bad_response', 'the part that was sent does not continue the file');
  }

  private openSink(head: ResponseHead): BodySink {
    const { path, place, source, partials, onProgress } = this.plan;
    const { first, total } = extentOf(head, this.isDecoded(head));
    this.close();
    const file = (this.file = openSync(path, 'a'));
    ftruncateSync(file, first);
    this.length = first;
    this.start = [];
    // Ranges count encoded bytes, and the file holds decoded ones.
    if (this.isDecoded(head)) partials.delete(place);
    else if (first === 0) partials.set(place, { source, validator: validatorOf(head), total });
    return {
      write: (chunk) => {
        if (first === 0 && this.length < START_BYTES) this.start.push(chunk);
        writeFileSync(file, chunk);
        this.length += chunk.length;
        onProgress?.(this.length, total);
      },
    };
  }

  private judge(head: ResponseHead): Verdict | undefined {
    if (this.file === undefined)
      return { error: failure('bad_response', `HTTP ${head.status} with no file`) };
    const { total = this.length } = extentOf(head, this.isDecoded(head));
    if (this.length < total) return { error: failure('truncated', `got ${this.length} of ${total} bytes`) };
    const error = this.plan.checkStart(Buffer.concat(this.start), head);
    if (!error) return undefined;
    this.discard();
    return { error };
  }
}
