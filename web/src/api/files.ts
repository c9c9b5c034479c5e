import { Refusal } from "./call";
import { withKey } from "./keys";
import type { StoredFile } from "./types";

export const fileURL = (file: Pick<StoredFile, "id">) => `/api/v1/attachments/${encodeURIComponent(file.id)}`;
export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** SVG is left out: the server sends it only as a download. */
export const isPicture = (file: StoredFile) => /^image\/(png|jpeg|gif|webp|avif)/.test(file.content_type);

export const isSound = (file: StoredFile) => /^(audio\/|application\/ogg)/.test(file.content_type);

export interface Destination {
  project?: string;
  path: string;
  attachment?: boolean;
  /** Refuse if there is a file at the path. */
  create?: boolean;
}

/** Streams a file to the server. */
export function upload(content: Blob, to: Destination, onProgress: (share: number) => void): Promise<StoredFile> {
  const path = to.path.split("/").map(encodeURIComponent).join("/");
  const query = to.attachment ? "?attachment=true" : to.create ? "?create=true" : "";
  const address = `/api/v1/files/${to.project ?? "-"}/${path}${query}`;
  return withKey({ path: address, content }, (key) => put(address, content, key, onProgress));
}

/** It uses XMLHttpRequest because fetch reports no upload progress. */
function put(address: string, content: Blob, key: string, onProgress: (share: number) => void) {
  return new Promise<StoredFile>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", address);
    request.setRequestHeader("Idempotency-Key", key);
    request.setRequestHeader("Accept-Language", document.documentElement.lang);
    request.upload.onprogress = (progress) => onProgress(progress.loaded / (progress.total || 1));
    request.onerror = () => reject(Refusal.offline());
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.responseText) as StoredFile)
        : reject(Refusal.parse(request.status, request.responseText));
    request.send(content);
  });
}
