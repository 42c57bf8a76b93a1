import { conventions } from '../families/conventions.js';
import type { Trace } from '../trace/trace.js';
import { FAMILIES, familyOf, type Algorithm } from './algorithm.js';
import { mergeDisplays, type Display } from './display.js';

/** What to draw of an algorithm. Of a trace alone, only its family's name is known. */
export function displayOf(subject: Algorithm | Partial<Pick<Trace, 'family'>>): Display {
  if ('name' in subject) {
    return mergeDisplays(familyOf(subject).display, subject.display ?? conventions);
  }
  const family = Object.values(FAMILIES).find(({ name }) => name === subject.family);
  return mergeDisplays(family?.display, conventions);
}
