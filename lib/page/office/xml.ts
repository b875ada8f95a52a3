/** Short ways through the XML of a Word file. */
import type { XmlElement } from './zip.ts';

export const elementsOf = (parent: Pick<XmlElement, 'children'> | undefined, name?: string): XmlElement[] =>
  (parent?.children ?? []).filter(
    (node): node is XmlElement => 'attribs' in node && (name ?? node.name) === node.name,
  );

/** The first element at the end of a path of names. */
export function childAt(parent: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  for (const name of path)
    parent = parent?.children.find((node): node is XmlElement => 'attribs' in node && node.name === name);
  return parent;
}

/** A setting's value. One that is merely present is on. */
export function settingAt(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  const attributes = childAt(parent, ...path)?.attribs;
  return attributes && (attributes['w:val'] ?? attributes['m:val'] ?? 'on');
}

export const isOn = (value: string | undefined): boolean => /^(?:on|true|1)$/.test(value ?? '');
