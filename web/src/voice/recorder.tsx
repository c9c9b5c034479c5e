import { upload } from "@/api/files";
import type { StoredFile } from "@/api/types";
import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { complain } from "@/ui/toast";
import { Mic, RotateCw, Square, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";

/** A little under the server's limit of 15 minutes, since a browser's timers run late. */
const mostSeconds = 15 * 60 - 5;

/** Chrome and Firefox record the first, and Safari the second. */
const formats = [
  { mimeType: "audio/webm;codecs=opus", name: "voice.webm" },
  { mimeType: "audio/mp4", name: "voice.m4a" },
  { mimeType: "audio/ogg;codecs=opus", name: "voice.ogg" },
];

async function microphone() {
  if (!window.isSecureContext) throw new Error(t("A browser records only on a page that is served over HTTPS."));
  const format = "MediaRecorder" in window && formats.find(({ mimeType }) => MediaRecorder.isTypeSupported(mimeType));
  if (!format) throw new Error(t("This browser cannot record. Attach an audio file instead."));
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error: unknown) => {
    const denied = error instanceof DOMException && error.name === "NotAllowedError";
    throw new Error(denied ? t("Allow this site to use the microphone, and try again.") : t("No microphone is free."));
  });
  return { name: format.name, recorder: new MediaRecorder(stream, { ...format, audioBitsPerSecond: 48_000 }) };
}

const release = (recorder: MediaRecorder) => recorder.stream.getTracks().forEach((track) => track.stop());

interface Take {
  recorder: MediaRecorder;
  discarded?: boolean;
}

/** Records a voice note and uploads it. Leaving the screen ends it, and what was said is stored all the same. */
export function useRecorder(project: string | undefined, onStored: (note: StoredFile) => unknown) {
  const [seconds, setSeconds] = useState<number>();
  // A recording exists nowhere else until it is stored, so it stays here if the upload fails.
  const [unstored, setUnstored] = useState<File>();
  const [uploading, setUploading] = useState(false);
  const take = useRef<Take>(undefined);
  const shown = useRef(true);
  const recording = seconds !== undefined;
  const busy = recording || !!unstored;
  useEffect(() => {
    shown.current = true;
    return () => {
      shown.current = false;
      take.current?.recorder.stop();
    };
  }, []);
  useEffect(() => {
    if (!busy) return;
    const warn = (event: BeforeUnloadEvent) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [busy]);

  async function store(note: File) {
    setUnstored(note);
    setUploading(true);
    try {
      onStored(await upload(note, { project, path: note.name, attachment: true }, () => undefined));
      setUnstored(undefined);
    } catch (error) {
      complain(error);
    }
    setUploading(false);
  }

  async function start() {
    const { name, recorder } = await microphone();
    if (!shown.current) return release(recorder);
    const own: Take = { recorder };
    const chunks: Blob[] = [];
    const began = Date.now();
    const timer = setInterval(() => {
      const passed = Math.floor((Date.now() - began) / 1000);
      setSeconds(passed);
      if (passed >= mostSeconds) recorder.stop();
    }, 250);
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    // This also follows a microphone that was unplugged.
    recorder.onstop = () => {
      clearInterval(timer);
      release(recorder);
      setSeconds(undefined);
      if (own.discarded) return;
      const note = new File(chunks, name);
      if (note.size > 0) void store(note);
      else complain(t("Nothing was recorded."));
    };
    take.current = own;
    recorder.start();
    setSeconds(0);
  }

  function discard() {
    if (take.current) take.current.discarded = true;
    take.current?.recorder.stop();
    setUnstored(undefined);
  }

  const controls = (
    <>
      {recording && (
        <span role="timer" className="flex h-7.5 items-center gap-1.5 text-xs text-bad tabular-nums">
          <span className="size-2 animate-pulse rounded-full bg-current" />
          {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
        </span>
      )}
      {busy && !uploading && <Button icon={X} label={t("Discard the recording")} onClick={discard} />}
      {unstored && !uploading ? (
        <Button icon={RotateCw} onClick={() => store(unstored)}>
          {t("Upload again")}
        </Button>
      ) : (
        <Button
          icon={recording ? Square : Mic}
          label={recording ? t("Stop recording") : t("Record a voice note")}
          busy={uploading}
          onClick={recording ? () => take.current?.recorder.stop() : start}
        />
      )}
    </>
  );
  return { busy, controls };
}
