/* Reads the descriptor of an assumed-type array, whose type Fortran itself cannot ask for. Polymorphic
 * arguments could, but gfortran passes them the wrong items for a component such as particles%cell. */
#include <ISO_Fortran_binding.h>
#include <cprim/types.h>

cprim_type cprim_fortran_type(const CFI_cdesc_t *array);
bool cprim_fortran_is_contiguous(const CFI_cdesc_t *array);
bool cprim_fortran_is_pointer(const CFI_cdesc_t *array);

cprim_type cprim_fortran_type(const CFI_cdesc_t *array)
{
    switch (array->type) {
    case CFI_type_Bool: return CPRIM_U8;
    case CFI_type_int8_t: return CPRIM_I8;
    case CFI_type_int16_t: return CPRIM_I16;
    case CFI_type_int32_t: return CPRIM_I32;
    case CFI_type_int64_t: return CPRIM_I64;
    case CFI_type_float: return CPRIM_F32;
    case CFI_type_double: return CPRIM_F64;
    case CFI_type_cptr: return sizeof(void *) == 8 ? CPRIM_U64 : CPRIM_U32;
    default: return CPRIM_OPAQUE(array->elem_len);
    }
}

/* Of an array that has items. Unlike CFI_is_contiguous, it ignores the stride of a dimension of one. */
bool cprim_fortran_is_contiguous(const CFI_cdesc_t *array)
{
    CFI_index_t stride = (CFI_index_t)array->elem_len;
    for (int i = 0; i < array->rank; i++) {
        if (array->dim[i].extent > 1 && array->dim[i].sm != stride)
            return false;
        stride *= array->dim[i].extent;
    }
    return true;
}

bool cprim_fortran_is_pointer(const CFI_cdesc_t *array)
{
    return array->type == CFI_type_cptr;
}
