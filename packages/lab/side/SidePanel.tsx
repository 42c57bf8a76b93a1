/** Beside the network: what can happen next, what has happened, and what it has cost. */
import { useState, type ComponentProps, type ReactNode } from 'react';
import { canSteer } from '../model/branch.js';
import { Segments } from '../ui/controls.js';
import { Metrics } from './Metrics.js';
import { NextMoves } from './NextMoves.js';
import { Story } from './Story.js';

const TABS = { next: NextMoves, story: Story, metrics: Metrics };

export function SidePanel(props: ComponentProps<typeof NextMoves>): ReactNode {
  const [chosen, setTab] = useState<keyof typeof TABS>();
  const { trace } = props.branch;
  const hasMoves = canSteer(props.branch);
  const names = { ...(hasMoves && { next: 'Next' }), story: 'Story', metrics: 'Metrics' };
  const usual =
    hasMoves && !(trace.violation && props.branch.choices.length === 0) ? 'next' : 'story';
  const tab = chosen && chosen in names ? chosen : usual;
  const Body = TABS[tab];
  return (
    <section className="panel side-panel" aria-label="Moves, story and metrics">
      <header>
        <Segments label="Show" names={names} value={tab} onChange={setTab} />
      </header>
      <div className="frame">
        <div className="scroller" key={tab} tabIndex={tab === 'metrics' ? 0 : undefined}>
          <Body {...props} />
        </div>
      </div>
    </section>
  );
}
