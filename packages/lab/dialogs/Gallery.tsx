/** The catalogue and the classic scenarios, to choose from. */
import { useEffect, useState, type ReactNode } from 'react';
import { loadCatalogue } from '../../../machines/catalogue.js';
import { referenceOf } from '../../../machines/references.js';
import { familyOf, type Algorithm } from '../../core/index.js';
import { focusPlayer } from '../browser/focus.js';
import { exampleOf } from '../model/examples.js';
import type { Source } from '../model/source.js';
import type { Library } from '../model/library.js';
import { Dialog, Segments } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

interface Card {
  shelf: 'algorithms' | 'scenarios';
  group: string;
  name: string;
  text?: string;
  detail?: string;
  paper?: string;
  isLesson?: boolean;
  /** What a search finds it by, beside its text. */
  keywords: string;
  source: Source;
}

const SHELVES = { algorithms: 'Algorithms', scenarios: 'Classic scenarios' };
const GROUPS: Partial<Record<string, string>> = { mutex: 'Mutual exclusion' };
const groupOf = (algorithm: Algorithm): string =>
  GROUPS[familyOf(algorithm).name] ?? familyOf(algorithm).name;

const keywordsOf = (algorithm: Algorithm): string =>
  [
    familyOf(algorithm).name,
    ...(algorithm.traits ?? []),
    ...(referenceOf(algorithm.name)?.aliases ?? []),
    algorithm.lesson ? 'lesson flawed' : '',
  ].join(' ');

async function loadCards({ own, scenarios }: Library): Promise<Card[]> {
  const [algorithms, texts, { readScenario }] = await Promise.all([
    loadCatalogue(),
    scenarios(),
    import('../../formats/scenario.js'),
  ]);
  const cardOf = (algorithm: Algorithm): Card => ({
    shelf: 'algorithms',
    group: algorithm === own?.algorithm ? 'Your file' : groupOf(algorithm),
    name: algorithm.name,
    text: algorithm.description,
    detail: algorithm.cost && `Cost: ${algorithm.cost}`,
    paper: algorithm === own?.algorithm ? undefined : referenceOf(algorithm.name)?.paper,
    isLesson: algorithm.lesson !== undefined,
    keywords: keywordsOf(algorithm),
    source:
      algorithm === own?.algorithm ? { algorithm: algorithm.name } : exampleOf(algorithm.name),
  });
  const classics = Object.entries(texts).map(([name, text]) => ({
    name,
    ...readScenario(text, name),
  }));
  return [
    ...(own ? [cardOf(own.algorithm)] : []),
    ...algorithms.filter(({ name }) => name !== own?.algorithm.name).map(cardOf),
    ...algorithms.flatMap((algorithm) =>
      classics
        .filter((classic) => classic.algorithm === algorithm.name)
        .map(({ name, title = name, description }): Card => {
          const about = { name: title, text: description, detail: `${name} · ${algorithm.name}` };
          return {
            shelf: 'scenarios',
            group: groupOf(algorithm),
            ...about,
            keywords: keywordsOf(algorithm),
            source: { scenario: name },
          };
        }),
    ),
  ];
}

export function Gallery({ first, onClose }: { first: Card['shelf']; onClose(): void }): ReactNode {
  const lab = useLab();
  const [cards, setCards] = useState<Card[]>();
  const [shelf, setShelf] = useState(first);
  const [query, setQuery] = useState('');
  useEffect(() => {
    loadCards(lab.library).then(setCards, (error) => {
      onClose();
      lab.fail('The catalogue cannot be loaded', error);
    });
  }, [lab]);
  const words = query.toLowerCase().split(/\s+/);
  const matching = (cards ?? []).filter((card) => {
    const text = [card.group, card.name, card.text, card.detail, card.paper, card.keywords]
      .join(' ')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
  // A search looks on the other shelf too, and lists this one's matches first.
  const others = query.trim() ? matching.filter((card) => card.shelf !== shelf) : [];
  const shown = [
    ...matching.filter((card) => card.shelf === shelf),
    ...others.map((card) => ({ ...card, group: SHELVES[card.shelf] })),
  ];
  const choose = ({ source }: Card): void => {
    onClose();
    void lab.open({ source }).then(focusPlayer);
  };
  return (
    <Dialog title="Choose what to run" className="gallery" onClose={onClose}>
      <div className="filters">
        <Segments label="Shelf" names={SHELVES} value={shelf} onChange={setShelf} />
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
      </div>
      <div className="body">
        {shown.length === 0 && <p className="empty">{cards ? 'Nothing matches.' : 'Loading…'}</p>}
        {[...new Set(shown.map(({ group }) => group))].map((group) => (
          <section key={group}>
            <h3>{group}</h3>
            {shown
              .filter((card) => card.group === group)
              .map((card) => (
                <div key={card.name} className="card">
                  <strong>
                    <button onClick={() => choose(card)}>{card.name}</button>{' '}
                    {card.isLesson && <em>flawed: a lesson</em>}
                  </strong>
                  <span>{card.text}</span>
                  <small>{card.detail}</small>
                  {card.paper && <cite>{card.paper}</cite>}
                </div>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
