import * as tf from "../../../mod.ts";
import { PHOTO, PHOTO_SIZE } from "./libraries.ts";

/** The bytes that `photoIn` reads. */
export const photoPixels = () =>
  tf.tidy(() => tf.image.resize(tf.image.read(PHOTO), PHOTO_SIZE).cast("uint8").bytes());
