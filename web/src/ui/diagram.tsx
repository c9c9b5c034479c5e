import { Graph, layout } from "@dagrejs/dagre";
import { useId, useMemo, type ReactNode } from "react";

interface Node {
  id: string;
  needs: string[];
}
interface Point {
  x: number;
  y: number;
}

const box = { width: 184, height: 52 };

/** Draws an acyclic graph from left to right. */
export function Diagram({ nodes, children }: { nodes: Node[]; children: (id: string) => ReactNode }) {
  const arrow = useId();
  const shape = JSON.stringify(nodes);
  const { width, height, places, curves } = useMemo(() => arrange(JSON.parse(shape) as Node[]), [shape]);
  return (
    <div tabIndex={0} className="max-h-120 overflow-auto rounded-lg border bg-sunken">
      <div className="relative mx-auto" style={{ width, height }}>
        <svg
          aria-hidden
          width={width}
          height={height}
          fill="none"
          stroke="currentColor"
          strokeWidth="1.25"
          className="text-muted/70"
        >
          <marker id={arrow} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" orient="auto">
            <path d="m3 1 4 3-4 3" />
          </marker>
          {curves.map((curve) => (
            <path key={curve} d={curve} markerEnd={`url(#${arrow})`} />
          ))}
        </svg>
        {places.map(({ id, x, y }) => (
          <div key={id} className="absolute" style={{ ...box, left: x - box.width / 2, top: y - box.height / 2 }}>
            {children(id)}
          </div>
        ))}
      </div>
    </div>
  );
}

function arrange(nodes: Node[]) {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 12, ranksep: 40, marginx: 16, marginy: 16 });
  nodes.forEach((node) => graph.setNode(node.id, { ...box }));
  nodes.forEach((node) =>
    node.needs.filter((need) => graph.hasNode(need)).forEach((need) => graph.setEdge(need, node.id, {})),
  );
  layout(graph as Parameters<typeof layout>[0]);
  const centre = (id: string) => graph.node(id) as Point;
  const curves = graph.edges().map((edge) => {
    // The middle points lead an edge around the boxes in its way.
    const between = (graph.edge(edge) as { points: Point[] }).points.slice(2, -2);
    const [from, to] = [centre(edge.v), centre(edge.w)];
    return curveThrough([
      { x: from.x + box.width / 2, y: from.y },
      ...between,
      { x: to.x - box.width / 2 - 2, y: to.y },
    ]);
  });
  return {
    ...(graph.graph() as typeof box),
    curves,
    places: nodes.map(({ id }) => ({ id, x: centre(id).x, y: centre(id).y })),
  };
}

function curveThrough(points: Point[]) {
  const pieces = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
  });
  return pieces.join("");
}
