import { mentionPattern } from "@/api/mentions";
import type { Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";

/** A remark plugin that links the task keys of known projects and marks @mentions. */
export function remarkReferences(projects: string[]) {
  return (tree: Root) =>
    findAndReplace(
      tree,
      [
        [
          /\b([A-Z][A-Z0-9]*)-\d+\b/g,
          (key: string, project: string) =>
            projects.includes(project) && {
              type: "link",
              url: `/tasks/${key}`,
              children: [{ type: "text", value: key }],
            },
        ],
        [
          mentionPattern,
          (_: string, before: string, name: string, scope?: string) =>
            !scope && [
              { type: "text", value: before },
              {
                type: "strong",
                data: { hProperties: { className: ["mention"] } },
                children: [{ type: "text", value: `@${name}` }],
              },
            ],
        ],
      ],
      { ignore: ["link", "linkReference"] },
    );
}
