/* What the tests of datatype plans share. Their oracle is the type map, since an MPI can be wrong too. */
#ifndef TYPE_MAPS_H
#define TYPE_MAPS_H

#include "support.h"

/* type_maps.c: a datatype with its type map, which the test works out itself. */

typedef struct {
  int64_t offset;
  /* A pair is one entry. */
  const Scalar *scalar;
} MapEntry;

typedef struct {
  char name[200];
  MPI_Datatype type;
  /* These two are MPI's, because releases round them differently. */
  int64_t lower_bound, extent;
  int64_t length;
  MapEntry *entries;
} TypeMap;

/* Takes over `type`. The map starts empty. */
TypeMap map_of(MPI_Datatype type, const char *format, ...) __attribute__((format(printf, 2, 3)));
TypeMap map_of_scalar(const Scalar *scalar);
void map_add(TypeMap *map, int64_t offset, const Scalar *scalar);
/* Adds `count` copies of `inner`, one extent apart. */
void map_add_block(TypeMap *map, int64_t offset, int64_t count, const TypeMap *inner);
/* The distance from the lowest byte of `count` copies to the highest, or a little more. */
int64_t map_span(const TypeMap *map, int64_t count);
void map_free(TypeMap *map);
int64_t packed_size(const Scalar *scalar);
/* The plan of `type`, which is then released. */
sfpack_plan plan_and_release(MPI_Datatype type);
/* The MPI_Type_create_f90_ types; a null name ends the list. */
const Scalar *f90_scalars(void);

/* type_nests.c: seeded random datatypes. */

/* Up to `depth` constructors deep, with roughly `entries` entries at most. A null `scalar` mixes types. */
TypeMap random_nest(int depth, int64_t entries, const Scalar *scalar);
/* An indexed type or a struct of `blocks` blocks, which are irregular or partly regular. It frees `inner`. */
TypeMap random_list(int blocks, TypeMap inner);
const Scalar *random_scalar(void);

/* type_streams.c: copies of a datatype, byte by byte. Only stream_of and mpi_packs_alike call MPI. */

enum { LONGEST_SPAN = 4 << 20 };

typedef struct {
  const TypeMap *map;
  sfpack_plan plan;
  int64_t count, size, low, high;
  /* The data offset of each byte of the stream. */
  int64_t *places;
  /* Null unless all entries have one type. */
  const Scalar *scalar;
  /* The operations whose results the type map defines. */
  OpSet ops;
} TypeStream;

TypeStream stream_of(const TypeMap *map, int64_t count);
void stream_free(TypeStream *stream);
void check_queries(const TypeStream *stream);
/* Whether the MPI has the same true bounds, and MPI_Pack gives the same bytes as the type map. */
bool mpi_packs_alike(const TypeStream *stream);

/* type_moves.c: moves against the plain loop, with guard pages and sentinels. None may allocate. */

typedef enum { AT_ONCE, FORWARDS, BACKWARDS, SHUFFLED, SPLIT_COUNT } Split;

/* Ranges have `piece` bytes, or random lengths if that is 0. */
void check_move(const TypeStream *stream, Direction direction, Op op, Split split, int64_t piece);
/* Pack and unpack in every split; reduce and fetch with each of `ops` that the type has, at once and in one split. */
void check_moves(const TypeStream *stream, OpSet ops);
void check_copy(const TypeStream *from, const TypeStream *to);

#endif
