/** Every step as a sentence. Of a long run, only the pages near the view are put into words. */
import { memo, useEffect, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { Branch } from '../model/branch.js';
import { sentenceOf } from '../model/sentence.js';
import { rove } from '../ui/controls.js';
import { useLab } from '../ui/hooks.js';

const PAGE_STEPS = 50;
/** The height that is kept for a step until its page is drawn. */
const STEP_PIXELS = 44;

interface PageProps {
  branch: Branch;
  first: number;
  /** The run's position, or the nearest to it that makes a difference to this page. */
  position: number;
  isDrawn: boolean;
}

const Line = memo(function Line(props: {
  step: number;
  sentence: string;
  when: number;
  note?: string;
}): ReactNode {
  const { step, sentence, when, note } = props;
  const lab = useLab();
  return (
    <li className={when > 0 ? 'later' : undefined}>
      {note && <p className="cycle">{note}</p>}
      <button
        aria-current={when === 0}
        tabIndex={when === 0 || step === 1 ? 0 : -1}
        onClick={() => lab.seek(step)}
      >
        <small>{step}</small>
        <span>{sentence}</span>
      </button>
    </li>
  );
});

function noteBefore({ trace, breaches }: Branch, index: number): string | undefined {
  if (index === trace.violation?.cycleStart) return '↻ From here the steps can repeat for ever';
  const breach = breaches.find(({ from }) => from === index + 1);
  return breach && `This step violates ${breach.violation.property}`;
}

const Page = memo(function Page({ branch, first, position, isDrawn }: PageProps): ReactNode {
  const { trace } = branch;
  const count = Math.min(PAGE_STEPS, trace.steps.length - first);
  const sentences = useMemo(
    () => Array.from({ length: isDrawn ? count : 0 }, (_, nth) => sentenceOf(branch, first + nth)),
    [branch, first, isDrawn],
  );
  return (
    <ol data-first={first} style={isDrawn ? undefined : { height: count * STEP_PIXELS }}>
      {sentences.map((sentence, nth) => (
        <Line
          key={nth}
          step={first + nth + 1}
          sentence={sentence}
          when={Math.sign(first + nth + 1 - position)}
          note={noteBefore(branch, first + nth)}
        />
      ))}
    </ol>
  );
});

export function Story({ branch, position }: { branch: Branch; position: number }): ReactNode {
  const story = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState<ReadonlySet<number>>(new Set());
  const pages = Math.ceil(branch.trace.steps.length / PAGE_STEPS);
  useEffect(() => {
    const firsts = new Set<number>();
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          firsts[isIntersecting ? 'add' : 'delete'](Number((target as HTMLElement).dataset.first));
        }
        setNear(new Set(firsts));
      },
      { root: story.current!.parentElement, rootMargin: '600px 0px' },
    );
    for (const page of story.current!.children) observer.observe(page);
    return () => observer.disconnect();
  }, [pages]);
  useLayoutEffect(() => {
    const scroller = story.current!.parentElement!;
    const centre = (): void => {
      const line = scroller.querySelector<HTMLElement>('[aria-current=true]');
      scroller.scrollTop = line
        ? line.offsetTop - (scroller.clientHeight - line.offsetHeight) / 2
        : 0;
    };
    // It is called before the next paint, and again if a banner takes some of the room.
    const observer = new ResizeObserver(centre);
    observer.observe(scroller);
    return () => observer.disconnect();
  }, [position, branch]);
  return (
    <div className="story" role="group" aria-label="Story" ref={story} onKeyDown={rove}>
      {Array.from({ length: pages }, (_, page) => {
        const first = page * PAGE_STEPS;
        const isCurrent =
          position >= first - PAGE_STEPS / 5 && position <= first + 1.2 * PAGE_STEPS;
        return (
          <Page
            key={page}
            {...{ branch, first }}
            position={Math.max(first, Math.min(first + PAGE_STEPS + 1, position))}
            isDrawn={pages <= 4 || isCurrent || near.has(first)}
          />
        );
      })}
    </div>
  );
}
