import { useSyncExternalStore, type ReactNode } from 'react';
import type { ClusterNode } from 'quorate/cluster';

export function Leader({ node }: { node: ClusterNode }): ReactNode {
  const { leader, reason } = useSyncExternalStore(node.subscribe, () => node.status);
  return (
    <>
      <h1>{leader === node.id ? `Tab ${node.id} leads` : `Tab ${node.id}`}</h1>
      <p role="status">{reason}</p>
      <button disabled={leader !== node.id} onClick={node.resign}>
        Resign
      </button>
    </>
  );
}
