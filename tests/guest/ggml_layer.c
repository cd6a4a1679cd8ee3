// One layer of a language model on ggml's Vulkan backend, with made-up weights. The arguments are
// the width, the number of tokens and the number of runs. It prints a hash of the result.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-vulkan.h>
#include <stdio.h>
#include <stdlib.h>

static void fill(struct ggml_tensor* tensor) {
  const size_t count = (size_t)ggml_nelements(tensor);
  float* values = malloc(count * sizeof(float));
  void* stored = malloc(ggml_nbytes(tensor));
  for (size_t i = 0; i < count; ++i) values[i] = (float)rand() / (float)RAND_MAX - 0.5F;
  ggml_quantize_chunk(tensor->type, values, stored, 0, ggml_nrows(tensor), tensor->ne[0], NULL);
  ggml_backend_tensor_set(tensor, stored, 0, ggml_nbytes(tensor));
  free(stored);
  free(values);
}

int main(int count, char** words) {
  if (count != 4) return 2;
  const int64_t width = atoi(words[1]);
  ggml_backend_t backend = ggml_backend_vk_init(0);
  struct ggml_context* all = ggml_init((struct ggml_init_params){1 << 24, NULL, true});
  struct ggml_tensor* inputs[] = {ggml_new_tensor_2d(all, GGML_TYPE_F32, width, atoi(words[2])),
                                  ggml_new_tensor_2d(all, GGML_TYPE_F16, width, width),
                                  ggml_new_tensor_2d(all, GGML_TYPE_Q4_K, width, 2 * width),
                                  ggml_new_tensor_2d(all, GGML_TYPE_Q8_0, 2 * width, width)};
  ggml_backend_buffer_t weights = ggml_backend_alloc_ctx_tensors(all, backend);
  for (int i = 0; i < 4; ++i) fill(inputs[i]);

  struct ggml_tensor* x = ggml_rms_norm(all, inputs[0], 1e-5F);
  struct ggml_tensor* scores = ggml_mul_mat(all, x, ggml_mul_mat(all, inputs[1], x));
  struct ggml_tensor* shares = ggml_soft_max_ext(all, scores, NULL, 1.0F / (float)width, 0);
  x = ggml_add(all, x, ggml_mul_mat(all, ggml_cont(all, ggml_transpose(all, x)), shares));
  x = ggml_mul_mat(all, inputs[3], ggml_gelu(all, ggml_mul_mat(all, inputs[2], x)));
  struct ggml_cgraph* graph = ggml_new_graph(all);
  ggml_build_forward_expand(graph, x);
  ggml_gallocr_t places = ggml_gallocr_new(ggml_backend_get_default_buffer_type(backend));
  ggml_gallocr_alloc_graph(places, graph);
  for (int run = atoi(words[3]); run > 0; --run) ggml_backend_graph_compute(backend, graph);

  unsigned char* result = malloc(ggml_nbytes(x));
  ggml_backend_tensor_get(x, result, 0, ggml_nbytes(x));
  unsigned long hash = 0;
  for (size_t i = 0; i < ggml_nbytes(x); ++i) hash = hash * 1000003 + result[i];
  printf("%lx\n", hash);
  ggml_gallocr_free(places);
  ggml_backend_buffer_free(weights);
  ggml_backend_free(backend);
  return 0;
}
