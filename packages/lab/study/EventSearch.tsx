/** Finds the events of a log by a part of their text. */
import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagram } from '../../core/causality/diagram.js';
import { formatNumber } from '../../core/format-number.js';
import { IconButton } from '../ui/controls.js';

interface Props {
  query: string;
  matches: readonly number[];
  selected?: number;
  onQuery(query: string): void;
  onShow(event: number): void;
}

// Upper case makes ß and SS alike, and σ and ς.
const folded = (text: string): string => text.normalize('NFKC').toUpperCase();

export function eventsMatching({ events }: Diagram, query: string): number[] {
  const wanted = folded(query.trim());
  return wanted
    ? [...events.keys()].filter((event) => folded(events[event].name).includes(wanted))
    : [];
}

export function EventSearch({ query, matches, selected = -1, onQuery, onShow }: Props): ReactNode {
  const rank = matches.indexOf(selected);
  const go = (isForward: boolean): void => {
    const event = isForward
      ? (matches.find((each) => each > selected) ?? matches[0])
      : (matches.findLast((each) => each < selected) ?? matches.at(-1));
    if (event !== undefined) onShow(event);
  };
  const total = formatNumber(matches.length);
  return (
    <div className="event-search" role="search">
      <input
        type="search"
        aria-label="Search the events"
        placeholder="Search the events"
        value={query}
        onChange={({ target }) => onQuery(target.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && go(!shiftKey)}
      />
      <small role="status">
        {query.trim() && (rank < 0 ? `${total} found` : `${formatNumber(rank + 1)} of ${total}`)}
      </small>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        disabled={matches.length === 0}
        onClick={() => go(false)}
      />
      <IconButton
        icon={ChevronDown}
        label="Next match"
        disabled={matches.length === 0}
        onClick={() => go(true)}
      />
    </div>
  );
}
