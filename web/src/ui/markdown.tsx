import { t } from "@/i18n";
import { Link } from "@tanstack/react-router";
import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkGfm from "remark-gfm";
import { remarkReferences } from "./references";
import { useAllProjects } from "@/api/team";

const components: Components = {
  a({ href, children }) {
    if (!href) return children;
    const task = /^\/tasks\/([\w-]+)$/.exec(href)?.[1];
    return task ? (
      <Link to="/tasks/$task" params={{ task }} className="link">
        {children}
      </Link>
    ) : (
      <a href={href} target="_blank" rel="noreferrer" className="link">
        {children}
      </a>
    );
  },
  // A picture from elsewhere would tell its host who reads it, so it becomes a link.
  img({ src, alt }) {
    if (!src) return alt;
    if (/^\/api\/v1\/attachments\/[\w-]+$/.test(src)) return <img src={src} alt={alt ?? ""} loading="lazy" />;
    return (
      <a href={src} target="_blank" rel="noreferrer" className="link">
        {alt || src}
      </a>
    );
  },
  input: ({ checked }) => <input type="checkbox" aria-label={t("Done")} checked={checked} disabled />,
};

/** Users' Markdown. Raw HTML shows as text, and links to scripts lose their address. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const projects = useAllProjects().map((project) => project.key);
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[remarkGfm, remarkBreaks, [remarkReferences, projects]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
