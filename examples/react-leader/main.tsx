import { StrictMode, useEffect, useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { broadcastChannel, join, type ClusterNode } from 'quorate/cluster';
import { Leader } from './Leader.js';

const members = ['a', 'b', 'c'];
const transport = broadcastChannel('react-leader');

function App({ id }: { id: string }): ReactNode {
  const [node, setNode] = useState<ClusterNode>();
  useEffect(() => {
    const joining = join({ id, members, transport });
    void joining.then(setNode);
    return () => void joining.then((joined) => joined.leave());
  }, [id]);

  const others = members.filter((member) => member !== id);
  return (
    <>
      {node && <Leader node={node} />}
      <nav>
        {others.map((other) => (
          <a key={other} href={`?id=${other}`} target="_blank">
            Open tab {other}
          </a>
        ))}
      </nav>
    </>
  );
}

createRoot(document.querySelector('main')!).render(
  <StrictMode>
    <App id={new URLSearchParams(location.search).get('id') ?? 'a'} />
  </StrictMode>,
);
