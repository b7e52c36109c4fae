subroutine {name}(count, idx, link, opt, data, packed, ierr) bind(C)
  import
  integer(c_int), value :: count
  integer(SFPACK_INDEX_KIND), intent(in), optional :: idx(*)
  type(PetscSFPack), intent(in) :: link
  type(PetscSFPackOpt), intent(in), optional :: opt
  type(*), intent({data}), target :: data(*)
  type(*), intent({packed}), target :: packed(*)
  integer(c_int), intent(out) :: ierr
end subroutine
