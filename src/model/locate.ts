import { locateSavedModel as locate, SAVED_MODEL_FILES } from "./formats/saved_model/locate.ts";
import { openModelFile } from "./model_file.ts";

export { absolutePath } from "./model_file.ts";

export function isSavedModelPath(path: string | URL): boolean {
  const file = openModelFile(path);
  return file.kind() === "folder" || SAVED_MODEL_FILES.includes(file.name);
}

export const locateSavedModel = (path: string | URL): string => locate(openModelFile(path)).path;
