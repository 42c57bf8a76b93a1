/** The catalogue and the classic scenarios, to choose from. */
import { useEffect, useState, type ReactNode } from 'react';
import { loadCatalogue } from '../../../machines/catalogue.js';
import { familyOf, type Algorithm } from '../../core/index.js';
import type { Source } from '../model/source.js';
import type { Library } from '../model/document.js';
import { Dialog, Segments } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

interface Card {
  shelf: 'algorithms' | 'scenarios';
  group: string;
  name: string;
  text?: string;
  detail?: string;
  isLesson?: boolean;
  source: Source;
}

const GROUPS: Partial<Record<string, string>> = { mutex: 'Mutual exclusion' };
const groupOf = (algorithm: Algorithm): string =>
  GROUPS[familyOf(algorithm).name] ?? familyOf(algorithm).name;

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
    isLesson: algorithm.lesson !== undefined,
    source: { algorithm: algorithm.name },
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
          const about = { name: title, text: description, detail: algorithm.name };
          return {
            shelf: 'scenarios',
            group: groupOf(algorithm),
            ...about,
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
  const shown = (cards ?? []).filter((card) => {
    const text = [card.group, card.name, card.text, card.detail].join(' ').toLowerCase();
    return card.shelf === shelf && words.every((word) => text.includes(word));
  });
  const choose = ({ source }: Card): void => {
    onClose();
    void lab.open({ source });
  };
  return (
    <Dialog title="Choose what to run" className="gallery" onClose={onClose}>
      <div className="filters">
        <Segments
          label="Shelf"
          names={{ algorithms: 'Algorithms', scenarios: 'Classic scenarios' }}
          value={shelf}
          onChange={setShelf}
        />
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
                <button
                  key={card.name}
                  className="card"
                  aria-label={card.name}
                  onClick={() => choose(card)}
                >
                  <strong>
                    {card.name} {card.isLesson && <em>flawed: a lesson</em>}
                  </strong>
                  <span>{card.text}</span>
                  <small>{card.detail}</small>
                </button>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
