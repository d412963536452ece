/** What differs between the C++ libraries. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.cxx;

import org.apiguardian.api.API;
