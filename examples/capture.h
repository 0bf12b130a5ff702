/* CUDA graphs through the driver alone, so that an example builds without the toolkit. A program that has the
 * CUDA runtime calls cudaStreamBeginCapture, cudaStreamEndCapture and cudaGraphLaunch instead. */
#ifndef EXAMPLES_CAPTURE_H
#define EXAMPLES_CAPTURE_H

/* Moves the context to a new stream, and records what queue_work queues there. Returns NULL, having done
 * nothing, if the context has no GPU. */
void *capture(void (*queue_work)(void));

/* Queues the recorded work on the context's stream. */
void replay(void *graph);

#endif
