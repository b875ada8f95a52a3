/** Amounts as people read them. */

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function formatBytes(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(rounded, 1)) / 3));
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.floor(ms)} ms`;
  const [size, unit] =
    ms < 120_000
      ? [1000, 's']
      : ms < 7_200_000
        ? [60_000, 'min']
        : ms < 172_800_000
          ? [3_600_000, 'h']
          : [86_400_000, 'days'];
  const steps = unit === 's' ? 100 : 10;
  // Rounded down, so that a gap never looks longer than it was.
  return `${Math.floor((ms * steps) / size) / steps} ${unit}`;
}
