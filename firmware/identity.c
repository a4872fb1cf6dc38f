/* The answer to the handshake. The build derives it from everything else in the image. */
const char image_identity[] = IMAGE_IDENTITY;
