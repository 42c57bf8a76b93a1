import { Maximize2, Minimize2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { IconButton } from './controls.js';
import { useKeys } from './hooks.js';

interface Props {
  name: string;
  title: string;
  tools?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

/** One view. It can fill the stage, for a projector. */
export function Panel({ name, title, tools, footer, children }: Props): ReactNode {
  const [large, setLarge] = useState(false);
  useKeys(large ? { Escape: () => setLarge(false) } : {});
  return (
    <section className={`panel ${name}-panel ${large ? 'large' : ''}`} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {tools}
        <IconButton
          icon={large ? Minimize2 : Maximize2}
          label={large ? 'Shrink' : 'Enlarge'}
          className="enlarge"
          onClick={() => setLarge(!large)}
        />
      </header>
      {children}
      {footer && <footer>{footer}</footer>}
    </section>
  );
}
