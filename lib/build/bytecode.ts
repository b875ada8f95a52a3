/** V8 accepts the bytecode of another Node release and then crashes, so each release looks only for its own. */
export const bytecodePath = (bundle: string): string =>
  `${bundle}.${process.version}-${process.versions.v8}-${process.platform}-${process.arch}.bytecode`;
