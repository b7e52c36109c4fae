/* The link cache, and the buffers that a link keeps. */
#include "support.h"

static char root[2], leaf[2];

static PetscSFPack get(PetscSFPackCache *cache, MPI_Datatype unit, const void *root_key, const void *leaf_key) {
  PetscSFPack link = NULL;
  CALL(PetscSFPackGet(cache, unit, root_key, leaf_key, &link));
  return link;
}

static PetscSFPack find(PetscSFPackCache *cache, MPI_Datatype unit, const void *root_key, const void *leaf_key,
                        PetscCopyMode mode) {
  PetscSFPack link = NULL;
  CALL(PetscSFPackGetInUse(cache, unit, root_key, leaf_key, mode, &link));
  return link;
}

/* Ends the oldest use of these keys, and returns its link. */
static PetscSFPack finish(PetscSFPackCache *cache, MPI_Datatype unit, const void *root_key, const void *leaf_key) {
  PetscSFPack link = find(cache, unit, root_key, leaf_key, PETSC_OWN_POINTER), handle = link;
  CALL(PetscSFPackReclaim(cache, &handle));
  CHECK(!handle);
  return link;
}

static void destroy(PetscSFPackCache *cache) {
  CHECK(!cache->inuse);
  CALL(PetscSFPackDestroyAvailable(&cache->avail));
  CHECK(!cache->avail);
}

static void links_are_reused(void) {
  PetscSFPackCache cache = {0};
  MPI_Datatype triple = contiguous(3, MPI_DOUBLE), same = duplicate(contiguous(3, MPI_DOUBLE));
  PetscSFPack first = get(&cache, triple, root, leaf);
  CHECK(cache.inuse == first && !cache.avail);
  release(triple);
  CHECK(finish(&cache, same, root, leaf) == first && cache.avail == first && !cache.inuse);

  PetscSFPack other = get(&cache, MPI_DOUBLE, root, leaf);
  CHECK(other != first);
  CHECK(get(&cache, same, root + 1, leaf) == first && !cache.avail);
  CHECK(finish(&cache, MPI_DOUBLE, root, leaf) == other);
  CHECK(finish(&cache, same, root + 1, leaf) == first);
  /* Not at the head of the available list this time. */
  CHECK(get(&cache, MPI_DOUBLE, NULL, NULL) == other && cache.avail == first);
  finish(&cache, MPI_DOUBLE, NULL, NULL);
  release(same);
  destroy(&cache);
}

static void unit_and_both_keys_must_match(void) {
  PetscSFPackCache cache = {0};
  struct Use {
    MPI_Datatype unit;
    const void *root_key, *leaf_key;
    PetscSFPack link;
  } uses[] = {{MPI_INT, root, leaf, NULL},   {MPI_INT, root, leaf + 1, NULL}, {MPI_INT, root + 1, leaf, NULL},
              {MPI_FLOAT, root, leaf, NULL}, {MPI_INT, leaf, root, NULL},     {MPI_INT, NULL, leaf, NULL}};
  FOR_EACH(struct Use, use, uses) use->link = get(&cache, use->unit, use->root_key, use->leaf_key);
  FOR_EACH(struct Use, use, uses) {
    CHECK(find(&cache, use->unit, use->root_key, use->leaf_key, PETSC_USE_POINTER) == use->link);
  }
  const int order[] = {2, 0, 5, 3, 1, 4};
  FOR_EACH(const int, i, order) {
    struct Use *use = &uses[*i];
    PetscSFPack link;
    CHECK(finish(&cache, use->unit, use->root_key, use->leaf_key) == use->link);
    FAILS(PETSC_ERR_ARG_WRONGSTATE, "in use",
          PetscSFPackGetInUse(&cache, use->unit, use->root_key, use->leaf_key, PETSC_USE_POINTER, &link));
  }
  destroy(&cache);
}

static void oldest_match_comes_first(void) {
  PetscSFPackCache cache = {0};
  /* The second round takes its links from the available list. */
  for (int round = 0; round < 2; round++) {
    PetscSFPack links[3];
    FOR_EACH(PetscSFPack, link, links) *link = get(&cache, MPI_INT, NULL, NULL);
    CHECK(links[0] != links[1] && links[1] != links[2] && links[0] != links[2]);
    FOR_EACH(PetscSFPack, link, links) CHECK(finish(&cache, MPI_INT, NULL, NULL) == *link);
  }
  destroy(&cache);
}

static void overlap_is_refused(void) {
  PetscSFPackCache cache = {0};
  get(&cache, MPI_INT, root, leaf);
  get(&cache, MPI_INT, root, NULL);
  get(&cache, MPI_INT, NULL, NULL);
  FAILS(PETSC_ERR_SUP, "in progress", PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_INT, root, leaf));
  FAILS(PETSC_ERR_SUP, "in progress", PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_INT, root, NULL));
  CALL(PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_INT, NULL, NULL));
  CALL(PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_INT, root, leaf + 1));
  CALL(PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_FLOAT, root, leaf));
  finish(&cache, MPI_INT, root, leaf);
  CALL(PetscSFPackSetErrorOnUnsupportedOverlap(&cache, MPI_INT, root, leaf));
  finish(&cache, MPI_INT, root, NULL);
  finish(&cache, MPI_INT, NULL, NULL);
  destroy(&cache);
}

/* MPI gives a freed type's handle to the next one, so a cache keyed on handles would return the wrong link. */
static void handles_are_not_identities(void) {
  PetscSFPackCache cache = {0};
  for (int length = 2; length < 12; length++) {
    MPI_Datatype unit = contiguous(length, MPI_INT);
    MPI_Type_commit(&unit);
    PetscSFPack link = get(&cache, unit, root, leaf);
    PetscSFPackFn pack;
    int data[24], packed[12] = {0};
    for (int i = 0; i < 24; i++) data[i] = i;
    CALL(PetscSFPackGetPack(link, PETSC_MEMTYPE_HOST, &pack));
    CALL(pack(1, (PetscInt[]){1}, link, NULL, data, packed));
    CHECK(!memcmp(packed, data + length, length * sizeof(int)) && packed[length] == 0);
    finish(&cache, unit, root, leaf);
    release(unit);
  }
  destroy(&cache);
}

static char *buffer(PetscSFPack link, int which, PetscInt count) {
  void *start;
  CALL(sfpack_link_get_buffer(link, which, PETSC_MEMTYPE_HOST, count, &start));
  return start;
}

static void buffers_are_separate_and_kept(void) {
  const int kinds[] = {SFPACK_BUFFER_ROOT, SFPACK_BUFFER_LEAF, SFPACK_BUFFER_SELF};
  PetscSFPackCache cache = {0};
  for (PetscInt count = 1; count <= 100000; count *= 10) {
    PetscSFPack link = get(&cache, MPI_DOUBLE_INT, root, leaf);
    size_t size = 16 * (size_t)count;
    char *starts[3];
    for (int i = 0; i < 3; i++) {
      starts[i] = memset(buffer(link, kinds[i], count), i + 1, size);
      CHECK((uintptr_t)starts[i] % 64 == 0);
    }
    finish(&cache, MPI_DOUBLE_INT, root, leaf);

    CHECK(get(&cache, MPI_DOUBLE_INT, root, leaf) == link);
    for (int i = 0; i < 3; i++) {
      CHECK(buffer(link, kinds[i], (count + 1) / 2) == starts[i] && buffer(link, kinds[i], count) == starts[i]);
      CHECK(starts[i][0] == i + 1 && starts[i][size - 1] == i + 1);
    }
    finish(&cache, MPI_DOUBLE_INT, root, leaf);
  }
  destroy(&cache);
}

static void fill_and_destroy_a_cache(void) {
  PetscSFPackCache cache = {0};
  MPI_Datatype units[] = {contiguous(2, strided(2, 1, 3, MPI_INT)), duplicate(MPI_DOUBLE), MPI_CHAR};
  FOR_EACH(MPI_Datatype, unit, units) buffer(get(&cache, *unit, root, leaf), SFPACK_BUFFER_LEAF, 10);
  FOR_EACH(MPI_Datatype, unit, units) {
    finish(&cache, *unit, root, leaf);
    release(*unit);
  }
  destroy(&cache);
}

static void a_link_in_use_stays_in_its_cache(void) {
  PetscSFPackCache cache = {0}, other = {0};
  PetscSFPack link, found;
  CALL(PetscSFPackGet(&cache, MPI_INT, &cache, NULL, &link));
  FAILS(PETSC_ERR_ARG_WRONGSTATE, "in use", PetscSFPackDestroyAvailable(&link));
  FAILS(PETSC_ERR_ARG_WRONGSTATE, "another unit", PetscSFPackSetUp_Host(&cache, link, MPI_DOUBLE));
  FAILS(PETSC_ERR_ARG_WRONGSTATE, "another cache", PetscSFPackReclaim(&other, &link));
  CALL(PetscSFPackSetUp_Host(&cache, link, MPI_INT));
  CALL(PetscSFPackGetInUse(&cache, MPI_INT, &cache, NULL, PETSC_OWN_POINTER, &found));
  CHECK(found == link && !other.avail);
  CALL(PetscSFPackDestroyAvailable(&link));
}

int main(void) {
  test_begin();
  a_link_in_use_stays_in_its_cache();
  links_are_reused();
  unit_and_both_keys_must_match();
  oldest_match_comes_first();
  overlap_is_refused();
  handles_are_not_identities();
  buffers_are_separate_and_kept();
  CHECK(!leaks(fill_and_destroy_a_cache, 3000));
  return test_end();
}
